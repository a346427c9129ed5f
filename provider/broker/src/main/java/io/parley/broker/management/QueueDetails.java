package io.parley.broker.management;

import io.parley.broker.management.MessageView.FailureCause;
import java.time.Duration;
import java.util.Optional;

/**
 * A queue, a subscription or a temporary queue at one moment.
 *
 * @param name what other calls know it by. A subscription's starts with {@code subscription:}, and a temporary queue's
 *     with {@code temporary:}. A queue whose own name starts so, or with {@code queue:} or
 *     {@code transmission:}, gets {@code queue:} in front.
 * @param topic what fills a subscription
 * @param selector a subscription's
 * @param durable whether it outlives a restart
 * @param depth the messages not yet acknowledged
 * @param delayed those of them that are not yet due
 * @param deadLetters those of them that are dead letters
 * @param oldestAge of the oldest message that is due and not yet acknowledged, from its sender's time of delivery. It
 *     can be too low for a few readings in a row while very many messages of other queues are older, and missing
 *     while the oldest messages of the listed queues are megabytes long.
 * @param consumers its consumers, and the sessions that last asked it for the next group, as a processor's do
 * @param groups those with a message, state or a holder
 * @param freeGroups those with a message waiting that are not held, backing off or parked
 * @param heldGroups those that are locked or reserved
 * @param dialogs the open sides of dialogs that receive from it
 * @param paused whether an operator has paused it
 * @param stopped whether its policy has stopped it
 * @param stoppedBy the message that has stopped it
 */
public record QueueDetails(
        String name,
        Kind kind,
        Optional<String> topic,
        Optional<String> selector,
        boolean durable,
        long depth,
        long delayed,
        long deadLetters,
        Optional<Duration> oldestAge,
        int consumers,
        int groups,
        int freeGroups,
        int heldGroups,
        int backingOffGroups,
        int parkedGroups,
        int dialogs,
        boolean paused,
        boolean stopped,
        Optional<Stop> stoppedBy,
        Traffic traffic) {

    /**
     * A message that kept failing, and so stopped its queue.
     *
     * @param message its {@linkplain MessageView#id id}
     * @param cause why it last failed, if its consumer has said and it is still in the queue
     */
    public record Stop(long message, Optional<String> group, Optional<FailureCause> cause) {}

    /** What fills it, and how long it lasts. */
    public enum Kind {
        QUEUE,
        SUBSCRIPTION,
        TEMPORARY,
        /** It holds what waits for another broker. Its name is {@code transmission:} and that broker's. */
        TRANSMISSION
    }
}
