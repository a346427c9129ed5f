package io.parley.broker.management;

import io.parley.broker.management.MessageView.FailureCause;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.transaction.xa.Xid;

/**
 * A group at one moment, and why it is not moving.
 *
 * @param explanation the reason and its particulars, for people to read
 * @param messages those not yet acknowledged, whether waiting or with the holder
 * @param firstMessage the id of the message that a skip would take. Empty while the group is held.
 * @param holder describes the session or XA transaction that has the group locked or reserved
 * @param holderId identifies the holder's unit of work. The same session's next one has another id.
 * @param since when the holder's unit of work took its first group, or when the branch in doubt was prepared
 * @param branch the XA branch in doubt that holds it
 * @param branchStatus more about that branch
 * @param attempts the failures of its first message
 * @param cause why that message last failed, if its consumer has said
 * @param retryIn how much longer the group is held back after a failure. Empty if an operator has parked it.
 * @param parked whether its first message has used up its attempts, an operator has parked it, or it is damaged
 * @param timers when each of its first 20 timers is due, by type. One that has fired is among the messages instead.
 * @param idleSince when a message of it was last consumed or its state last written, to within a second. Empty if it has
 *     no state, or none since the broker began to date state.
 */
public record GroupStatus(
        String queue,
        String id,
        Reason reason,
        String explanation,
        int messages,
        Optional<Long> firstMessage,
        boolean hasState,
        Optional<String> holder,
        Optional<String> holderId,
        Optional<Instant> since,
        Optional<Xid> branch,
        Optional<BranchStatus> branchStatus,
        int attempts,
        Optional<FailureCause> cause,
        Optional<Duration> retryIn,
        boolean parked,
        Map<String, Instant> timers,
        Optional<Instant> idleSince) {

    /** Takes missing timers for none, since a broker of the first release does not mention them. */
    public GroupStatus {
        timers = Objects.requireNonNullElse(timers, Map.of());
    }

    /** What other calls know a group by. */
    public record Name(String queue, String id) {}

    /**
     * The stuck groups of one queue that fail with the same cause, or a single group that is stuck in another way.
     *
     * @param example the one that has been among them longest
     */
    public record ByCause(GroupStatus example, int groups) {}

    /** What the group is waiting for. The first that applies is given. */
    public enum Reason {
        /** An XA branch holds it until its transaction manager has completed the transaction. */
        IN_DOUBT,
        /** A unit of work has it locked or reserved. */
        HELD,
        /** A message or its state cannot be read from the disk. It is parked until that is skipped or deleted. */
        DAMAGED,
        PARKED,
        BACKING_OFF,
        /** It has no message. */
        EMPTY,
        /** None of its messages is due yet. */
        DELAYED,
        QUEUE_STOPPED,
        QUEUE_PAUSED,
        NO_CONSUMER,
        /** Every consumer has a selector, and none matches its messages. */
        NOT_SELECTED,
        /** It is free, and the consumers have not come to it yet. */
        READY,
        /** This is no group, and has an empty id: messages without a group wait in a queue whose readers all ask for groups. */
        UNGROUPED,
        /** Its home is another broker, to which its messages are forwarded. */
        ELSEWHERE
    }
}
