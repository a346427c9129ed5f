package io.parley.internal.broker.engine.upkeep;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.internal.broker.engine.memory.FailureCauses;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.ReportedFailure;
import io.parley.internal.broker.engine.record.SavedMessage;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.state.Backlog.OpenCheckpoint;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.KnownIds;
import io.parley.internal.broker.engine.state.PreparedBranches.PreparedBranch;
import io.parley.internal.broker.engine.state.QueueHistory;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.broker.journal.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/**
 * Writes the recorded state as it was at one moment, a step at a time, while the broker carries on. Whatever a record
 * is about to change is saved first, if its turn has not yet come. Group state needs no such care, since replay
 * replaces a value that is too new with the same again.
 */
final class CheckpointWriter implements OpenCheckpoint {
    static final int STEP_BYTES = 1 << 20;
    private static final int PART_BYTES = 32 << 10;

    private final Store store;
    private final DamagedGroups damaged;
    private final Journal journal;
    private final CheckpointItemBuilder items;
    private final PayloadRelocation relocation;
    private final IncrementalSet<StoredDialog>.Round dialogs;
    private final IncrementalSet<StoredGroup.State>.Round states;
    private final IncrementalSet<KnownIds.KnownId>.Round knownIds;
    private final IncrementalSet<FailureCauses.SharedText>.Round causeTexts;
    private final ByteBuf part = Unpooled.buffer();

    /** Messages that changed before their turn, as they were. */
    private final NavigableMap<Long, SavedMessage> earlier = new TreeMap<>();

    /** What is still to be saved of each history. */
    private final Map<StoredQueue, Range> histories = new LinkedHashMap<>();

    private static final class Range {
        long next;
        final long end;

        Range(QueueHistory history) {
            next = history.first();
            end = history.end();
        }
    }

    private final long lastId;
    private long savedId;
    private long writtenBytes;

    /** Numbers run on from one checkpoint to the next, so a lower one means that a group has not been named yet. */
    private final long firstGroupNumber;

    private long nextGroupNumber;

    /** Begins at once, with all that is small. */
    CheckpointWriter(
            Scheduler scheduler,
            XaBranchTable branches,
            Journal journal,
            PayloadRelocation relocation,
            long firstGroupNumber) {
        this.store = scheduler.store;
        this.damaged = scheduler.damaged;
        this.journal = journal;
        this.relocation = relocation;
        this.items = new CheckpointItemBuilder(scheduler);
        this.lastId = store.backlog.lastId();
        this.firstGroupNumber = firstGroupNumber;
        this.nextGroupNumber = firstGroupNumber;
        this.dialogs = store.dialogs.beginRound();
        this.states = store.backlog.beginRoundOfStates();
        this.knownIds = store.knownIds.beginRound();
        this.causeTexts = store.backlog.causes.beginRound();
        for (StoredQueue queue : store.backlog.queues()) {
            QueueHistory history = queue.history();
            if (history != null && !history.isEmpty()) {
                histories.put(queue, new Range(history));
            }
        }
        journal.beginCheckpoint();
        add(new CheckpointItem.Summary(lastId, store.outcomes.all()));
        // The settings of a transmission queue need its broker.
        store.remotes.asRecords().forEach(record -> add(new CheckpointItem.Setting(record)));
        store.settings.asRecords().forEach(setting -> add(new CheckpointItem.Setting(setting)));
        store.offers.asRecords().forEach(record -> add(new CheckpointItem.Setting(record)));
        LongUnaryOperator move = location -> relocation.copiedBytes() < STEP_BYTES
                ? relocation.move(location, damage -> {})
                : relocation.pin(location);
        for (PreparedBranch branch : store.branches.all()) {
            branch.relocate(changes -> changes.relocated(move));
            add(branches.save(branch));
        }
        branches.forEachUnpreparedPayload(relocation::pin);
    }

    long nextGroupNumber() {
        return nextGroupNumber;
    }

    /** Saves up to so many more things, and says whether that has completed the checkpoint. */
    boolean step(int items) {
        long limit = relocation.copiedBytes() + STEP_BYTES;
        for (int count = 0; count < items && relocation.copiedBytes() < limit; count++) {
            if (!saveNextDialog()
                    && !saveNextMessage()
                    && !saveNextState()
                    && !saveNextKnownId()
                    && !saveNextRetained()) {
                flush();
                journal.endCheckpoint(relocation.neededSegments());
                return true;
            }
        }
        return false;
    }

    /** How many messages it keeps as they were, until their turn. */
    int keptMessages() {
        return earlier.size();
    }

    long writtenBytes() {
        return writtenBytes;
    }

    @Override
    public void beforeChange(StoredDialog dialog) {
        if (dialogs.visit(dialog)) {
            save(dialog);
        }
    }

    /** A group's back-off is saved with the message that failed last, and a change to any of its messages may alter that. */
    @Override
    public void beforeChange(StoredMessage message) {
        preserve(message);
        StoredMessage lastFailed = message.group().lastFailed();
        if (lastFailed != null) {
            preserve(lastFailed);
        }
    }

    /** A message that has left for good is as well left out, unless it has had a part in holding its group back, or joins a history. */
    @Override
    public void beforeRemoval(StoredMessage message) {
        if (message.isSuspect() || message.isRetained()) {
            beforeChange(message);
        } else {
            forgetEarlier(message.id);
        }
    }

    /** The replay must still find it, or it would store a duplicate that was left out. */
    @Override
    public void beforeRemoval(KnownIds.KnownId id) {
        if (knownIds.visit(id)) {
            add(id.toCheckpointItem());
        }
    }

    /** A record trims by count, so the replay must find every message that was there. */
    @Override
    public void beforeTrimming(StoredQueue queue) {
        Range range = histories.get(queue);
        if (range != null && range.next == requireNonNull(queue.history()).first()) {
            saveRetained(queue, range, relocation::pin);
        }
    }

    /** A message that lives on under a new id has no turn here, and if it is not durable, its old self is not saved. */
    @Override
    public void afterRenumbering(StoredMessage message) {
        relocation.pin(message.location());
    }

    private void preserve(StoredMessage message) {
        if (message.id > savedId && message.id <= lastId && lasts(message) && !earlier.containsKey(message.id)) {
            earlier.put(message.id, savedFormOf(message));
            store.memory.addStored(HeapEstimates.SAVED_COPY_BYTES);
        }
    }

    private void forgetEarlier(long id) {
        if (earlier.remove(id) != null) {
            store.memory.addStored(-HeapEstimates.SAVED_COPY_BYTES);
        }
    }

    private boolean saveNextDialog() {
        StoredDialog dialog = dialogs.visitNext();
        if (dialog != null) {
            save(dialog);
        }
        return dialog != null;
    }

    private void save(StoredDialog dialog) {
        add(items.of(dialog));
        String remote = dialog.remote();
        if (remote != null) {
            add(new CheckpointItem.FarBroker(dialog.id, remote));
        }
        saveTimerContent(dialog.initiator);
        saveTimerContent(dialog.target);
    }

    private void saveTimerContent(DialogSide side) {
        StoredDialog.Alarm timer = side.timer();
        if (timer != null && timer.location() != Location.NONE) {
            store.dialogs.relocate(timer, relocation.move(timer.location(), foundWhenItFires -> {}));
            add(new CheckpointItem.TimerContent(side.handle(), timer.location()));
        }
    }

    private boolean saveNextMessage() {
        StoredMessage message = savedId < lastId ? store.backlog.messageAfter(savedId) : null;
        long id = message == null || message.id > lastId ? Long.MAX_VALUE : message.id;
        Map.Entry<Long, SavedMessage> changed = earlier.firstEntry();
        if (changed != null && changed.getKey() < id) {
            // It has left, and may live on under a new id with the same payload.
            relocation.pin(changed.getValue().location());
            add(changed.getValue());
            savedId = changed.getKey();
            forgetEarlier(savedId);
            return true;
        }
        if (message == null || id > lastId) {
            savedId = lastId;
            return false;
        }
        store.backlog.relocate(
                message, relocation.move(message.location(), damage -> damaged.note(message.group(), message, damage)));
        savedId = id;
        if (changed != null && changed.getKey() == id) {
            add(changed.getValue().at(message.location()));
            forgetEarlier(savedId);
        } else if (lasts(message)) {
            add(savedFormOf(message));
        }
        return true;
    }

    private boolean saveNextState() {
        StoredGroup.State state = states.visitNext();
        if (state == null) {
            return false;
        }
        StoredGroup group = state.group;
        store.backlog.relocateState(
                group, relocation.move(group.stateLocation(), damage -> damaged.note(group, null, damage)));
        if (group.queue.durable && !group.queue.deleted()) {
            add(new CheckpointItem.State(numberOf(group, 0), group.stateLocation()));
            if (group.usedMillis() != 0) {
                add(new CheckpointItem.StateUse(numberOf(group, 0), group.usedMillis()));
            }
        }
        return true;
    }

    private boolean saveNextRetained() {
        if (histories.isEmpty()) {
            return false;
        }
        Map.Entry<StoredQueue, Range> first = histories.entrySet().iterator().next();
        saveRetained(first.getKey(), first.getValue(), location -> relocation.move(location, shownWhenItIsRead -> {}));
        return true;
    }

    private void saveRetained(StoredQueue queue, Range range, LongUnaryOperator move) {
        if (!queue.deleted()) {
            QueueHistory history = requireNonNull(queue.history());
            store.histories.relocate(
                    history,
                    range.next,
                    move.applyAsLong(history.get(range.next).location()));
            add(new CheckpointItem.Retained(numberOf(queue.anyGroup(), 0), history.get(range.next)));
        }
        if (queue.deleted() || ++range.next == range.end) {
            histories.remove(queue);
        }
    }

    private boolean saveNextKnownId() {
        KnownIds.KnownId id = knownIds.visitNext();
        if (id != null) {
            add(id.toCheckpointItem());
        }
        return id != null;
    }

    private static boolean lasts(StoredMessage message) {
        return message.durable && !message.group().queue.deleted();
    }

    private SavedMessage savedFormOf(StoredMessage message) {
        saveCauseOf(message);
        DialogSide side = message.side();
        return items.of(message, side != null && side.isOpen() ? 0 : numberOf(message.group(), message.priority));
    }

    private void saveCauseOf(StoredMessage message) {
        ReportedFailure failure = store.backlog.causes.of(message.id);
        if (failure == null) {
            return;
        }
        List<Long> numbers = new ArrayList<>();
        for (FailureCauses.SharedText text : store.backlog.causes.textsOf(failure)) {
            if (causeTexts.visit(text)) {
                add(new CheckpointItem.CauseText(text.number, text.text));
            }
            numbers.add(text.number);
        }
        add(new CheckpointItem.Cause(message.id, failure.causeId(), failure.atMillis(), failure.inherited(), numbers));
    }

    private int numberOf(StoredGroup group, int priority) {
        if (group.number < firstGroupNumber) {
            group.number = nextGroupNumber++;
            int number = (int) (group.number - firstGroupNumber);
            add(new CheckpointItem.GroupName(number, group.queue.address, group.id(), priority));
        }
        return (int) (group.number - firstGroupNumber);
    }

    private void add(CheckpointItem item) {
        CheckpointItem.CODEC.write(part, item);
        if (part.readableBytes() >= PART_BYTES) {
            flush();
        }
    }

    private void flush() {
        if (part.isReadable()) {
            journal.appendCheckpoint(part.nioBuffer());
            writtenBytes += part.readableBytes();
            part.clear();
        }
    }
}
