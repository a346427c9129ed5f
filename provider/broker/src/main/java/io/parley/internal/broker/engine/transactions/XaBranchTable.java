package io.parley.internal.broker.engine.transactions;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.BranchChange;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.RequestOrigin;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.session.XaBranch;
import io.parley.internal.broker.engine.session.XaTransaction;
import io.parley.internal.broker.engine.state.PreparedBranches.PreparedBranch;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.reply.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The XA branches, prepared or not, with their transactions' locks and their time limits. */
public final class XaBranchTable {
    /** A checkpoint and a recovery scan each go through all of them in one step. */
    public static final int MOST = 10_000;

    /** So many can be open however short memory is, so that consumers can drain the broker. */
    private static final int FEWEST = 256;

    /** How long a bare XA resource's committed branch keeps its locks, if its session makes no further call. */
    private static final long HOLD_MILLIS = 5000;

    /** How long the reason for an abort is kept for a transaction manager that may never ask. */
    private static final long ABORTED_KEPT_MILLIS = TimeUnit.MINUTES.toMillis(10);

    private final Map<BranchId, XaBranch> branches = new LinkedHashMap<>();
    private final Map<Key, XaTransaction> transactions = new HashMap<>();
    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final RecordsBeforeCommit beforeCommit;

    /** Those that only remember why they were rolled back, oldest first. */
    private final Set<XaBranch> aborted = new LinkedHashSet<>();

    /** Knowing a transaction's id must give no share in another user's work. */
    private record Key(BranchId transaction, @Nullable String user) {}

    public XaBranchTable(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.beforeCommit = new RecordsBeforeCommit(store, timers);
        store.branches.setListener(this::follow);
    }

    @Nullable
    public XaBranch find(BranchId id) {
        return branches.get(id);
    }

    public Collection<XaTransaction> transactions() {
        return transactions.values();
    }

    public List<XaBranch> awaitingManager() {
        return branches.values().stream().filter(XaBranch::awaitsManager).toList();
    }

    XaBranch create(BranchId id, @Nullable String user) {
        XaTransaction transaction = transactions.computeIfAbsent(
                new Key(id.transaction(), user), key -> new XaTransaction(key.transaction()));
        transaction.work.noteStart(timers.nowNanos());
        XaBranch branch = new XaBranch(id, transaction, user);
        transaction.branches.add(branch);
        branches.put(id, branch);
        store.memory.addStored(HeapEstimates.BRANCH_BYTES);
        return branch;
    }

    /** Says why the newest branch cannot go on, or null if it can. Branches that were rolled back make way first. */
    @Nullable
    String whyNoRoom() {
        while (isOverLimit() && aborted.size() > FEWEST / 2) {
            move(aborted.iterator().next(), XaBranch.State.DONE);
        }
        if (!isOverLimit()) {
            return null;
        }
        String limit = branches.size() - aborted.size() > MOST - FEWEST
                ? "is at its limit of " + MOST + " XA branches"
                : "is short of memory-budget, with " + branches.size() + " XA branches open";
        return "The transaction was rolled back. The broker " + limit + ". Commit or roll back those that are prepared";
    }

    private boolean isOverLimit() {
        return branches.size() > MOST || (branches.size() > FEWEST && !store.memory.hasRoomToStore(0, true, 0));
    }

    /** A prepared branch cannot be refused its commit, so the memory for its work counts as taken from the start. */
    public void reserveMemory(XaTransaction transaction, long bytes) {
        transaction.reservedBytes += bytes;
        store.memory.addStored(bytes);
    }

    void setTimer(XaBranch branch, long delayMillis, Runnable action) {
        branch.stopTimer();
        branch.timer = new Timers.Timer(action);
        timers.set(branch.timer, delayMillis);
    }

    /** Marks the branches that are not prepared. The caller has undone their work. */
    void abort(XaTransaction transaction, Event.XaResult xaResult) {
        transaction.builder = new TransactionBuilder();
        for (XaBranch branch : List.copyOf(transaction.branches)) {
            if (branch.state == XaBranch.State.ACTIVE) {
                branch.xaResult = xaResult;
                move(branch, XaBranch.State.ABORTED);
                setTimer(branch, ABORTED_KEPT_MILLIS, () -> move(branch, XaBranch.State.DONE));
            }
        }
    }

    /** Frees the groups when no branch needs them any more, and forgets what is over. */
    void move(XaBranch branch, XaBranch.State state) {
        if (state == XaBranch.State.ABORTED) {
            aborted.add(branch);
        } else if (branch.state == XaBranch.State.ABORTED) {
            aborted.remove(branch);
        }
        branch.state = state;
        XaTransaction transaction = branch.transaction;
        if (!branch.holding()) {
            branch.stopTimer();
        }
        if (!transaction.keepsLocks()) {
            transaction.work.releaseExcept(Set.of());
            reserveMemory(transaction, -transaction.reservedBytes);
        }
        if (state == XaBranch.State.DONE && !branch.holding() && branches.remove(branch.id, branch)) {
            transaction.branches.remove(branch);
            store.memory.addStored(-HeapEstimates.BRANCH_BYTES);
            if (transaction.branches.isEmpty()) {
                transactions.remove(new Key(transaction.id, branch.user));
                transaction.clients.forEach(client -> client.transactions.remove(transaction));
            }
        }
    }

    /** A hold is timed only if its program has promised no word of the completion, and is not known to have died. */
    void limitHold(XaBranch branch) {
        boolean needsRecovery =
                branch.leftToRecovery && !branch.transaction.work.locks().isEmpty();
        if (branch.prepared().awaitsCompletion() || needsRecovery) {
            branch.stopTimer();
        } else if (branch.timer == null) {
            setTimer(branch, HOLD_MILLIS, () -> release(branch));
        }
    }

    /** Its program may have died between the two commits. Once committed, it holds until its manager disowns it. */
    public void leaveToRecovery(XaBranch branch) {
        branch.leftToRecovery = true;
        if (branch.holding()) {
            limitHold(branch);
        }
    }

    public void afterRecovery() {
        for (XaBranch branch : branches.values()) {
            leaveToRecovery(branch);
            if (branch.holding() && branch.isHeuristic()) {
                // The broker stopped between an operator's commit and the release that follows it.
                setTimer(branch, 0, () -> release(branch));
            }
        }
    }

    public void decide(XaBranch branch, @Nullable RequestOrigin origin, boolean commit) {
        long baseId = commit && !branch.prepared().awaitsCompletion() ? beforeApplying(branch) : 0;
        store.record(new BranchChange.Decided(branch.id, origin, commit, baseId), Store.Durability.SYNCED);
    }

    /**
     * If the record is lost, the branch holds again after the restart, until it is released again. That is too late for
     * messages that take their place in line here, since later sends would overtake them. And a manager that has
     * disowned a branch may never ask again.
     */
    public void release(XaBranch branch) {
        BranchChange.Prepared prepared = branch.prepared();
        long baseId = prepared.awaitsCompletion() ? beforeApplying(branch) : 0;
        boolean sends = prepared.awaitsCompletion() && prepared.changes().ids() > 0;
        store.record(
                new BranchChange.Released(branch.id, baseId),
                sends || branch.leftToRecovery ? Store.Durability.SYNCED : Store.Durability.WRITTEN);
    }

    /** Drops a branch that has its outcome, and is kept only for its manager. Returns false for any other. */
    public boolean forget(XaBranch branch) {
        if (branch.isHeuristic()) {
            store.record(new BranchChange.HeuristicForgotten(branch.id), Store.Durability.SYNCED);
            return true;
        } else if (branch.awaitsOtherResources()) {
            branch.leftToRecovery = true;
            release(branch);
            return true;
        }
        return false;
    }

    /** The messages that a prepared branch has received. */
    public List<StoredMessage> messagesOf(XaBranch branch) {
        List<StoredMessage> messages = new ArrayList<>();
        for (long id : branch.prepared().changes().acknowledged()) {
            StoredMessage message = store.backlog.findMessage(id);
            if (message != null) {
                messages.add(message);
            }
        }
        return messages;
    }

    /** Describes a branch for a checkpoint, with the locks that its transaction has now. */
    public CheckpointItem.Branch save(PreparedBranch stored) {
        XaBranch branch = requireNonNull(branches.get(stored.prepared().id()));
        List<GroupKey> locks = branch.state == XaBranch.State.PREPARED || branch.holding()
                ? branch.transaction.work.lastingLocks()
                : List.of();
        return new CheckpointItem.Branch(
                stored.prepared().with(locks, stored.prepared().changes()), stored.stage(), stored.holding());
    }

    /** The dialogs that branches will begin if they commit. */
    public Stream<Effect.Begun> pendingDialogs() {
        return pendingEffects().filter(Effect.Begun.class::isInstance).map(Effect.Begun.class::cast);
    }

    /** What branches will do if they commit. */
    public Stream<Effect> pendingEffects() {
        return Stream.concat(
                        transactions.values().stream().map(transaction -> transaction.builder.effects),
                        store.branches.all().stream()
                                .filter(PreparedBranch::isPending)
                                .map(branch -> branch.prepared().changes().effects()))
                .flatMap(List::stream);
    }

    public void forEachUnpreparedPayload(LongUnaryOperator visitor) {
        transactions
                .values()
                .forEach(transaction -> transaction.builder.finish(List.of()).relocated(visitor));
    }

    /** Returns the base of the ids that the changes' messages get. */
    private long beforeApplying(XaBranch branch) {
        TransactionChanges changes = branch.prepared().changes();
        beforeCommit.record(changes, messagesOf(branch));
        return store.backlog.reserveIds(changes.ids());
    }

    /** Follows a record. Live, a branch has its messages and locks when it is prepared. On restart it takes them here. */
    private void follow(PreparedBranch stored) {
        BranchChange.Prepared prepared = stored.prepared();
        XaBranch branch = branches.get(prepared.id());
        if (branch == null) {
            branch = create(prepared.id(), prepared.user());
            reserveMemory(branch.transaction, HeapEstimates.of(prepared.changes()));
        }
        boolean isNew = branch.stored != stored;
        branch.stored = stored;
        if (!isNew && branch.state == XaBranch.State.PREPARED && !stored.holding()) {
            scheduler.waitingLists.rollBack(messagesOf(branch));
        }
        move(branch, XaBranch.State.valueOf(stored.stage().name()));
        if (isNew) {
            restoreLocks(branch);
        }
    }

    private void restoreLocks(XaBranch branch) {
        for (GroupKey key : branch.prepared().locks()) {
            branch.transaction.work.lock(scheduler.queue(key.queue()).group(key.id()));
        }
        for (StoredMessage message : messagesOf(branch)) {
            if (DeliveryStage.WAITING.has(message)) {
                ScheduledGroup group = ScheduledGroup.of(message);
                group.dequeue(message, DeliveryStage.RECEIVED);
                group.reschedule();
            }
        }
    }
}
