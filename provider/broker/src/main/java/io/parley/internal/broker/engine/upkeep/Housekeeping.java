package io.parley.internal.broker.engine.upkeep;

import io.parley.internal.broker.engine.delivery.StaleMessages;
import io.parley.internal.broker.engine.dialogs.SelfEndedSides;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.DueTimes;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.Deduplication;
import org.jspecify.annotations.Nullable;

/**
 * Records what follows by itself from the clock or from other records, and frees what has been deleted. Little of it
 * needs a sync of its own: if it is lost, the same follows again after the restart.
 *
 * <p>It does only so much in one pass of the broker's thread, and after a full step it waits for the disk. Meanwhile
 * delivery takes away whatever would otherwise be offered.
 */
public final class Housekeeping implements DueTimes.Handler {
    public static final int STEP_ITEMS = 2048;

    /** Reading so much, for a selector, counts as one more item. */
    private static final int ITEM_BYTES = 1024;

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final Outbox outbox;
    private final Compactor compactor;
    private final SelfEndedSides selfEnded;
    private final Deduplication deduplication;
    private final AgeLimits ageLimits;
    private final Timers.Timer nextStep = new Timers.Timer(this::beginStep);
    private long itemsLeft = STEP_ITEMS;
    private boolean behind;

    public Housekeeping(
            Scheduler scheduler,
            Outbox outbox,
            Compactor compactor,
            SelfEndedSides selfEnded,
            Deduplication deduplication) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.outbox = outbox;
        this.compactor = compactor;
        this.selfEnded = selfEnded;
        this.deduplication = deduplication;
        this.ageLimits = new AgeLimits(store, timers);
    }

    /** Called at each pass of the broker's thread. */
    public void onPass() {
        if (!behind) {
            beginStep();
        }
    }

    private void beginStep() {
        behind = false;
        itemsLeft = STEP_ITEMS;
    }

    public boolean isBehind() {
        return behind;
    }

    /** Runs before anyone is served. */
    public void run() {
        scheduler.damaged.parkAll();
        while (!behind) {
            long readBefore = store.payloads.bytesRead();
            if (!waitsForCheckpoint() && !doOneOfEach()) {
                return;
            }
            scheduler.damaged.parkAll();
            itemsLeft -= 1 + (store.payloads.bytesRead() - readBefore) / ITEM_BYTES;
            behind = itemsLeft <= 0;
            if (behind) {
                outbox.whenAllIsDurable(() -> timers.set(nextStep, waitsForCheckpoint() ? 1 : 0));
            }
        }
    }

    /** A checkpoint keeps a copy of each message that changes before its turn. */
    private boolean waitsForCheckpoint() {
        return compactor.keptMessages() > STEP_ITEMS && !store.memory.hasRoomToStore(0, true, 0);
    }

    /** No kind of work waits for another. Says whether there was any. */
    private boolean doOneOfEach() {
        boolean any = scheduler.dueTimes.runNext(this);
        any |= discardIfWaiting(scheduler.dialogCleanups.pollLateMessage());
        any |= discardIfWaiting(scheduler.dialogCleanups.pollMessageOfEndedSide());
        any |= endSelfEndingSide();
        any |= deduplication.freeExpired();
        any |= scheduler.cleanups.cleanUpNext();
        any |= scheduler.forgetIdleQueue();
        return any;
    }

    @Override
    public void onDue(StoredMessage message) {
        if (message.queue().deleted()) {
            store.backlog.free(message);
        } else {
            store.record(
                    new Change.Due(message.id, store.backlog.newId()), Store.Durability.WRITTEN.when(message.durable));
        }
    }

    @Override
    public void onExpiry(StoredMessage message) {
        discardIfWaiting(message);
    }

    @Override
    public void onAlarm(StoredDialog.Alarm alarm) {
        long id = store.backlog.reserveIds(2) + 1;
        record(new Effect.AlarmFired(alarm.side.handle(), alarm.lifetime, id, timers.wallMillis()));
    }

    @Override
    public void onOldState(StoredQueue queue) {
        ageLimits.expireOldestState(queue);
    }

    @Override
    public void onOldHistory(StoredQueue queue) {
        ageLimits.trimHistory(queue);
    }

    /** Says whether there was a message. */
    private boolean discardIfWaiting(@Nullable StoredMessage message) {
        if (message != null && DeliveryStage.WAITING.has(message)) {
            StaleMessages.discard(store, message);
        }
        return message != null;
    }

    private boolean endSelfEndingSide() {
        DialogSide side = scheduler.dialogCleanups.pollEndingSide();
        if (side != null && side.endsItself()) {
            selfEnded.add(side);
            record(new Effect.Ended(side.handle(), null, true, store.backlog.newId(), 0));
        }
        return side != null;
    }

    /** Synced, because a caller may be shown the side's new state. */
    private void record(Effect effect) {
        store.record(new Change.BrokerStep(effect), Store.Durability.SYNCED);
    }

    /** A follower decides nothing, and only frees what its leader's records have deleted. */
    public void runAsFollower() {
        for (int count = 0; count < STEP_ITEMS && scheduler.cleanups.cleanUpNext(); count++) {
            // Each turn frees one thing.
        }
        scheduler.forgetIdleQueues();
    }
}
