package io.parley.conversation;

import static io.parley.jms.simplified.Exceptions.call;
import static io.parley.jms.simplified.Exceptions.run;
import static java.util.Objects.requireNonNull;

import io.parley.client.ClientGroups;
import io.parley.client.HeldGroup;
import io.parley.client.SessionMessages;
import io.parley.jms.simplified.Exceptions;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A conversation group that this session has locked. Until the transaction ends, no other session gets its messages or
 * its state. After that this object is spent, and using it is an {@link IllegalStateRuntimeException}.
 */
public final class Group {
    private static final Duration LONGEST_WAIT = Duration.ofDays(100 * 365);

    private final SessionMessages messages;
    private final ClientGroups groups;
    private final HeldGroup held;

    Group(SessionMessages messages, HeldGroup held) {
        this.messages = messages;
        this.groups = messages.session().groups();
        this.held = held;
    }

    /** The {@code JMSXGroupID} of its messages. */
    public String id() {
        return held.key().id();
    }

    /** The state, with this transaction's own changes. Like the other state calls, it needs a transacted session. */
    public Optional<byte[]> state() {
        return Exceptions.query(() -> groups.state(held));
    }

    /** Replaces the state when the transaction commits. It stays until it is deleted, even with no messages left. */
    public void setState(byte[] state) {
        requireNonNull(state, "The state is null; deleteState() removes it");
        run(() -> groups.setState(held, state));
    }

    /** Deletes the state when the transaction commits. */
    public void deleteState() {
        run(() -> groups.setState(held, null));
    }

    /**
     * Receives the messages that are waiting, in order, up to a maximum. A message that was part of a failed
     * transaction comes alone, and no other follows it in the same transaction, so that a failure has one cause.
     */
    public List<Message> receive(int maximum) {
        return receive(maximum, Duration.ZERO);
    }

    /** As {@link #receive(int)}, but if no message is waiting it waits for one. */
    public List<Message> receive(int maximum, Duration wait) {
        if (maximum < 1) {
            throw new IllegalArgumentException("The maximum must be at least 1, but is " + maximum);
        }
        return call(() -> groups.receive(held, maximum, millis(wait))).stream()
                .map(messages::decode)
                .toList();
    }

    @Override
    public String toString() {
        return held.key().toString();
    }

    static long millis(Duration wait) {
        if (wait.isNegative()) {
            throw new IllegalArgumentException("The wait is negative: " + wait);
        }
        return (wait.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : wait).toMillis();
    }
}
