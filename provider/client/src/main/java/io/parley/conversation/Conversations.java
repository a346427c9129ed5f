package io.parley.conversation;

import static io.parley.jms.simplified.Exceptions.call;

import io.parley.client.ClientGroups;
import io.parley.client.HeldGroup;
import io.parley.client.SessionMessages;
import io.parley.jms.destination.Destinations;
import io.parley.jms.message.Messages;
import io.parley.jms.simplified.Exceptions;
import io.parley.protocol.Demand;
import io.parley.protocol.GroupKey;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Optional;

/**
 * The conversation calls of one JMS session. They take part in that session's transaction, and like it they are for
 * one thread at a time. Failures are {@link JMSRuntimeException}s.
 *
 * <pre>{@code
 * Conversations conversations = Conversations.of(jms);
 * Group group = conversations.nextGroup(queue, Duration.ofMillis(500)).orElseThrow();
 * Optional<byte[]> state = group.state();
 * for (Message message : group.receive(100)) { ... }
 * group.setState(newState);
 * jms.commit();   // receives, sends and state: all or nothing
 * }</pre>
 */
public final class Conversations {
    private final SessionMessages messages;
    private final ClientGroups groups;

    private Conversations(SessionMessages messages) {
        this.messages = messages;
        this.groups = messages.session().groups();
    }

    /** The conversations of a context, which may be a pool's or a container's wrapper. */
    public static Conversations of(JMSContext context) {
        return of(context.createMessage());
    }

    /** The conversations of a session, which may be a pool's or a cache's wrapper. */
    public static Conversations of(Session session) {
        return of(call(session::createMessage));
    }

    /** The conversations of the session that received or made this message. */
    public static Conversations of(Message message) {
        return new Conversations(call(() -> SessionMessages.of(message)));
    }

    /**
     * Locks the next free group that has messages, and consumes nothing: highest priority first, then oldest.
     *
     * @return nothing if no group is free within the wait
     */
    public Optional<Group> nextGroup(Queue queue, Duration wait) {
        return group(() -> groups.next(Destinations.addressOf(queue), Group.millis(wait)));
    }

    /**
     * Locks a group, whether or not it has messages, and waits for its holder if it has one.
     *
     * @throws jakarta.jms.TransactionRolledBackRuntimeException if the wait would never end, because the holder is
     *     waiting for this session; the transaction has been rolled back
     * @throws JMSRuntimeException after 30 seconds, naming the holder
     */
    public Group lockGroup(Queue queue, String id) {
        return lock(queue, id, Demand.NO_LIMIT)
                .orElseThrow(
                        () -> new IllegalStateRuntimeException("The session was closed during the wait for a lock"));
    }

    /** As {@link #lockGroup(Queue, String)}, but returns nothing if the wait runs out. */
    public Optional<Group> lockGroup(Queue queue, String id, Duration wait) {
        return lock(queue, id, Group.millis(wait));
    }

    /** The group that receiving this message has locked. */
    public Group groupOf(Message received) {
        GroupKey key = SessionMessages.groupOf(received);
        if (key == null) {
            throw new IllegalStateRuntimeException(
                    "The message is in no group: it has no JMSXGroupID, or was not received");
        }
        return new Group(messages, call(() -> groups.of(key)));
    }

    private Optional<Group> lock(Queue queue, String id, long waitMillis) {
        return group(
                () -> groups.lock(new GroupKey(Destinations.addressOf(queue), Messages.checkGroupId(id)), waitMillis));
    }

    private Optional<Group> group(Exceptions.JmsQuery<HeldGroup> locking) {
        return Exceptions.query(locking).map(held -> new Group(messages, held));
    }
}
