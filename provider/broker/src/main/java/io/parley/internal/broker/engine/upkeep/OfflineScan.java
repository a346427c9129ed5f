package io.parley.internal.broker.engine.upkeep;

import io.parley.broker.management.Census;
import io.parley.broker.management.Loss;
import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.NewState;
import io.parley.internal.broker.engine.record.PayloadMover;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.state.DialogPart;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.QueueHistory;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.broker.journal.JournalException;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the recorded state of a journal that no broker is using, reads every payload, and leaves out what cannot
 * be read. Nothing is served and no timer runs.
 */
public final class OfflineScan {
    private static final int ITEMS_PER_BATCH = 1024;

    /** Stands for the group of a retained message, which only has a hash of its group's id. */
    private static final String HISTORY = "parley:history";

    private final Journal source;
    private final @Nullable Journal target;

    private final Store store;
    private final Scheduler scheduler;
    private final XaBranchTable branches;
    private final Map<LossKey, Loss> losses = new LinkedHashMap<>();
    private long failedReads;
    private long unflushedBytes;

    private final PayloadMover mover = new PayloadMover(this::copy);

    private record LossKey(Address queue, @Nullable String group) {}

    private OfflineScan(Journal source, @Nullable Journal target, Clock clock) {
        this.source = source;
        this.target = target;

        store = new Store(source, new MemoryAccount(0, 0), destination -> QueuePolicy.DEFAULT);
        scheduler = new Scheduler(store, new Timers(clock));
        branches = new XaBranchTable(scheduler);
    }

    /**
     * Counts what the source holds.
     *
     * @param source one that can go on after a payload has failed to be read
     * @param whole false if records are missing from its replay, which is otherwise exactly that of a start
     * @param target an empty journal that is given all that can be read, as one checkpoint, or null
     */
    public static Census take(Journal source, boolean whole, @Nullable Journal target, Clock clock) {
        return new OfflineScan(source, target, clock).take(whole);
    }

    private Census take(boolean whole) {
        long unplaced = 0;
        if (whole) {
            store.recover(scheduler::forgetIdleQueues);
        } else {
            unplaced = new SalvageReplay(store).recover();
        }
        store.branches.all().forEach(branch -> branch.relocate(this::transfer));
        long messages = transferMessages();
        long states = transferStates();
        transferTimerContents();
        store.backlog.queues().forEach(this::transferHistory);
        // A sender must be able to replace what is lost, and nothing says which ids belong to that.
        while ((!whole || !losses.isEmpty()) && store.knownIds.nextExpiryMillis() != Long.MAX_VALUE) {
            store.record(new Change.TimePassed(store.knownIds.nextExpiryMillis()), Store.Durability.IN_MEMORY);
        }
        if (target != null) {
            target.raiseFormat(store.settings.featureLevel());
            CheckpointWriter checkpoint = new CheckpointWriter(
                    scheduler, branches, target, new PayloadRelocation(store.payloads, Set.of()), 0);
            while (!checkpoint.step(ITEMS_PER_BATCH)) {
                target.flush();
            }
        }
        return new Census(messages, states, branches.awaitingManager().size(), unplaced, List.copyOf(losses.values()));
    }

    private long transferMessages() {
        long count = 0;
        for (StoredMessage message = store.backlog.messageAfter(0);
                message != null;
                message = store.backlog.messageAfter(message.id)) {
            long location = transfer(message.location());
            if (location == Location.NONE && message.location() != Location.NONE && !isBrokersOwn(message)) {
                lose(new LossKey(message.queue().address, message.groupId()), 1, 0);
                store.record(new Change.Dropped(message.id), Store.Durability.IN_MEMORY);
            } else {
                store.backlog.relocate(message, location);
                count++;
            }
        }
        return count;
    }

    /** The content of such a message has only a trace's properties, and its dialog needs the message without them too. */
    private static boolean isBrokersOwn(StoredMessage message) {
        DialogPart part = message.extras().part();
        Envelope envelope = message.extras().envelope();
        return part != null ? part.kind != DialogMessageKind.APPLICATION : envelope != null && !envelope.hasMessage();
    }

    private long transferStates() {
        long count = 0;
        IncrementalSet<StoredGroup.State>.Round round = store.backlog.beginRoundOfStates();
        for (StoredGroup.State state; (state = round.visitNext()) != null; ) {
            StoredGroup group = state.group;
            long location =
                    SalvageReplay.isPlaceholder(store, group.queue) ? Location.NONE : transfer(group.stateLocation());
            if (location == Location.NONE) {
                lose(keyOf(group), 0, 1);
                store.record(new Change.StateDeleted(group.key()), Store.Durability.IN_MEMORY);
            } else {
                store.backlog.relocateState(group, location);
                count++;
            }
        }
        return count;
    }

    /** A retained message that cannot be read keeps its place, without its content. */
    private void transferHistory(StoredQueue queue) {
        QueueHistory history = queue.history();
        for (long number = history == null ? 0 : history.first(); history != null && number < history.end(); number++) {
            long failedBefore = failedReads;
            store.histories.relocate(
                    history, number, transfer(history.get(number).location()));
            if (failedReads > failedBefore) {
                lose(new LossKey(queue.address, HISTORY), 1, 0);
            }
        }
    }

    /** A dialog's timer still fires without its properties. */
    private void transferTimerContents() {
        IncrementalSet<StoredDialog>.Round round = store.dialogs.beginRound();
        for (StoredDialog dialog; (dialog = round.visitNext()) != null; ) {
            Stream.of(dialog.initiator, dialog.target)
                    .flatMap(side -> Stream.ofNullable(side.timer()))
                    .forEach(timer -> store.dialogs.relocate(timer, transfer(timer.location())));
        }
    }

    /** A state value that cannot be read becomes a deletion, so that a commit does not leave the one before it. */
    private TransactionChanges transfer(TransactionChanges changes) {
        List<Effect> effects = new ArrayList<>();
        for (Effect effect : changes.effects()) {
            long failedBefore = failedReads;
            Effect transferred = effect.relocated(this::transfer);
            // An end or a dialog's timer takes effect without its properties.
            if (failedReads == failedBefore
                    || effect instanceof Effect.Ended
                    || effect instanceof Effect.TimerContentSet) {
                effects.add(transferred);
            } else {
                lose(keyOf(effect), 1, 0);
            }
        }
        List<NewState> states = new ArrayList<>();
        for (NewState state : changes.states()) {
            long location = transfer(state.location());
            if (location == Location.NONE && state.location() != Location.NONE) {
                lose(keyOf(state.group()), 0, 1);
            }
            states.add(new NewState(state.group(), location, state.durable()));
        }
        return new TransactionChanges(changes.acknowledged(), effects, states, changes.ids());
    }

    /** Returns where the payload is from now on, which is nowhere if it cannot be read. */
    private long transfer(long location) {
        long moved = mover.applyAsLong(location);
        failedReads += moved == Location.NONE && location != Location.NONE ? 1 : 0;
        return moved;
    }

    private long copy(long location) {
        byte[] payload = read(location);
        return payload == null ? Location.NONE : target == null ? location : write(target, payload);
    }

    private byte @Nullable [] read(long location) {
        try {
            return source.readPayload(location);
        } catch (JournalException unreadable) {
            return null;
        }
    }

    private long write(Journal journal, byte[] payload) {
        long location = journal.appendPayload(payload);
        unflushedBytes += payload.length;
        if (unflushedBytes > CheckpointWriter.STEP_BYTES) {
            unflushedBytes = 0;
            journal.flush();
        }
        return location;
    }

    private static LossKey keyOf(StoredGroup group) {
        return new LossKey(group.queue.address, group.id());
    }

    private static LossKey keyOf(GroupKey key) {
        return new LossKey(key.queue(), key.id());
    }

    private LossKey keyOf(Effect effect) {
        if (effect instanceof NewMessage message) {
            return new LossKey(message.queue(), message.group());
        }
        if (effect instanceof Effect.Routed send) {
            return new LossKey(send.envelope().origin(), send.envelope().group());
        }
        if (effect instanceof Effect.GroupTimerSet set) {
            return new LossKey(set.queue(), set.timer().group());
        }
        if (effect instanceof Effect.Undeliverable reply) {
            return new LossKey(reply.deadLetterQueue(), reply.group().id());
        }
        DialogSide sender = store.dialogs.find(((Effect.OnDialog) effect).handle());
        return sender == null
                ? new LossKey(SalvageReplay.UNKNOWN, null)
                : new LossKey(
                        Address.queue(sender.far().service.queue()),
                        sender.far().groupId());
    }

    private void lose(LossKey key, int messages, int states) {
        losses.merge(
                key,
                new Loss(key.queue().name(), Optional.ofNullable(key.group()), messages, states),
                (before, more) -> new Loss(
                        before.queue(), before.group(), before.messages() + messages, before.states() + states));
    }
}
