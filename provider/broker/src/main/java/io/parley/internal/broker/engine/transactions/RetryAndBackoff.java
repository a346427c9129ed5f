package io.parley.internal.broker.engine.transactions;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what a failure costs: attempts, back-off, parking, a dead letter or a stopped queue. */
public final class RetryAndBackoff {
    private static final Logger LOG = LoggerFactory.getLogger(RetryAndBackoff.class);
    private static final double JITTER = 0.2;

    /** How many times an ungrouped message is tried again before it backs off. */
    private static final int QUICK_RETRIES = 3;

    /** Which messages of a failed unit of work spend an attempt. */
    public enum Blame {
        /** The broker caused the failure. */
        NONE,
        /** The consumer was lost, and may not have seen the others. */
        FIRST,
        /** Each ungrouped message, and the first of each group. */
        EACH;

        static Blame of(Refusal cause) {
            return cause.isShortage() ? NONE : EACH;
        }
    }

    private final Store store;
    private final Timers timers;
    private final RandomGenerator random;

    public RetryAndBackoff(Store store, Timers timers, RandomGenerator random) {
        this.store = store;
        this.timers = timers;
        this.random = random;
    }

    /**
     * Called once the messages are back in their places. Returns the id that the last blamed one has afterwards, or 0.
     */
    long afterFailure(List<StoredMessage> received, Blame blame) {
        if (received.isEmpty() || blame == Blame.NONE) {
            return 0;
        }
        List<StoredMessage> blamed = new ArrayList<>();
        List<StoredMessage> suspects = new ArrayList<>();
        Set<StoredGroup> seen = new HashSet<>();
        for (StoredMessage message : received) {
            if (!DeliveryStage.WAITING.has(message)) {
                continue;
            }
            boolean grouped = message.group().hasKey();
            if (blame == Blame.FIRST ? blamed.isEmpty() : !grouped || seen.add(message.group())) {
                blamed.add(message);
            }
            if (grouped) {
                suspects.add(message);
            }
        }
        store.record(
                new Change.Failed(StoredMessage.ids(blamed), StoredMessage.ids(suspects)),
                Store.Durability.SYNCED.when(StoredMessage.anyDurable(received)));
        long lastBlamed = 0;
        for (StoredMessage message : blamed) {
            lastBlamed = decide(message, received.size() == 1);
        }
        return lastBlamed;
    }

    /** Returns the id of the dead letter. */
    public long deadLetter(StoredMessage message, String reason) {
        StoredQueue queue = message.queue();
        Address target = Address.queue(queue.policy().deadLetterQueue());
        LOG.warn("A message of queue {} goes to {}: {}", queue.address, target, reason);
        long letter = store.backlog.newId();
        store.record(
                new Change.DeadLettered(message.id, letter, target, reason),
                Store.Durability.SYNCED.when(message.durable));
        return letter;
    }

    /** Returns the id that the message has afterwards. */
    private long decide(StoredMessage message, boolean alone) {
        StoredQueue queue = message.queue();
        QueuePolicy policy = queue.policy();
        GroupKey key = message.group().keyOrNull();
        boolean exhausted = message.attempts() >= (key == null ? policy.ungroupedAttempts() : policy.groupedAttempts());
        QueuePolicy.Action action = policy.whenExhausted();
        // A dead-letter queue keeps its own failures, or they would go round for ever.
        boolean canMove = !queue.address.equals(Address.queue(policy.deadLetterQueue())) && hasRoomForDeadLetter();
        // It was given a turn to fail alone, but its consumer keeps putting it in a batch.
        boolean pastLastChance = message.attempts() > policy.groupedAttempts();
        if (exhausted && action == QueuePolicy.Action.STOP) {
            stop(message);
        } else if (exhausted && canMove && (key == null || (alone && action != QueuePolicy.Action.PARK))) {
            DialogSide side = message.side();
            long letter = deadLetter(message, "failed " + Text.times(message.attempts()));
            if (side != null && action == QueuePolicy.Action.END_DIALOG) {
                DialogError error = new DialogError(
                        DialogError.MESSAGE_KEPT_FAILING,
                        "The service " + Text.quote(side.service.name()) + " failed " + Text.times(message.attempts())
                                + " on a message");
                store.record(
                        new Change.BrokerStep(new Effect.Ended(
                                side.handle(), error, false, store.backlog.newId(), timers.wallMillis())),
                        Store.Durability.SYNCED);
            }
            return letter;
        } else if (key != null && exhausted && (action == QueuePolicy.Action.PARK || !canMove || pastLastChance)) {
            if (!message.group().parked()) {
                LOG.warn("Parked {}: its first message failed {}", key, Text.times(message.attempts()));
            }
            holdBack(message, policy.parkedRetry().toMillis(), true);
        } else if (key != null) {
            holdBack(message, delayMillis(policy, message.attempts()), false);
        } else {
            holdBack(message, ungroupedDelayMillis(policy, message.attempts()), false);
        }
        return message.id;
    }

    private void stop(StoredMessage message) {
        StoredQueue queue = message.queue();
        Change.StoppedBy stop =
                new Change.StoppedBy(queue.address, message.group().id(), message.id);
        LOG.warn("Queue {} is stopped: {} failed {}", queue.address, stop.describe(), Text.times(message.attempts()));
        Store.Durability durability = Store.Durability.SYNCED.when(queue.durable);
        store.record(new Change.Stopped(queue.address, true), durability);
        if (store.settings.featureLevel() >= FeatureLevel.FAILURE_CAUSES) {
            store.record(stop, durability);
        }
    }

    /** A dead letter takes a little more memory than its message, which goes on failing where it is until there is some. */
    private boolean hasRoomForDeadLetter() {
        return store.memory.hasRoomToStore(0, true, 0);
    }

    /** It has half the attempts of a grouped message to get through an outage, so its waits grow faster. */
    private long ungroupedDelayMillis(QueuePolicy policy, int attempts) {
        long delay = policy.firstDelay().toMillis();
        if (attempts > QUICK_RETRIES) {
            double grown = Math.scalb(
                    (double) policy.minimumBackoff().toMillis(), 3 * Math.min(attempts - QUICK_RETRIES, Long.SIZE));
            delay = Math.max(delay, (long)
                    Math.min(grown, (double) policy.maximumBackoff().toMillis()));
        }
        // Up to an eighth is added, so that messages which fail at about the same time share a RetryGroup.
        long step = Math.max(1, Long.highestOneBit(delay / 8));
        return delay + Math.floorMod(-(timers.wallMillis() + delay), step);
    }

    private void holdBack(StoredMessage message, long delayMillis, boolean parked) {
        if (delayMillis > 0 || parked) {
            store.record(
                    new Change.HeldBack(message.id, timers.wallMillis() + delayMillis, delayMillis, parked),
                    Store.Durability.SYNCED.when(message.durable && store.settings.storesBackoffOf(message)));
        }
    }

    private long delayMillis(QueuePolicy policy, int attempts) {
        long first = policy.firstDelay().toMillis();
        if (attempts == 1) {
            return first;
        }
        long minimum = policy.minimumBackoff().toMillis();
        double doubled = Math.min(Math.scalb((double) minimum, attempts - 2), (double)
                policy.maximumBackoff().toMillis());
        return Math.max(Math.max(first, minimum), (long) (doubled * (1 - JITTER * random.nextDouble())));
    }
}
