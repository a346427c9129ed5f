package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.ManagementException;
import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Declaration;
import io.parley.internal.broker.engine.forwarding.Forwarding;
import io.parley.internal.broker.engine.intake.Capacity;
import io.parley.internal.broker.engine.intake.CatalogUpdates;
import io.parley.internal.broker.engine.intake.Connections;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.intake.ResourceNeed;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.scheduling.HeldBackGroups;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Offer;
import io.parley.internal.broker.engine.session.OutstandingOffers;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.session.XaBranch;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.ForcedRollbacks;
import io.parley.internal.broker.engine.transactions.RetryAndBackoff;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.reply.Fault;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can do and see. Each call runs on the engine's thread, and is short. It may throw {@link
 * ManagementException}, but only before it has recorded anything, so that the engine can go on.
 */
public final class Operations {

    public final ManageRights manageRights;
    public final QueueQueries queues;
    public final GroupExplanations groups;
    public final MessageQueries messages;
    public final DialogQueries dialogs;
    public final TransactionQueries transactions;
    public final BulkOperations bulk;
    public final HistoryOperations history;
    public final RouteOperations routes;

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final Capacity capacity;
    private final Placement placement;
    private final XaBranchTable branches;
    private final RetryAndBackoff retries;
    private final ForcedRollbacks forcedRollbacks;
    private final OutstandingOffers outstandingOffers;
    private final Connections connections;
    private final CatalogUpdates catalogUpdates;
    private final Forwarding forwarding;

    public Operations(EngineParts parts) {
        this.scheduler = parts.scheduler;
        this.store = parts.store;
        this.timers = parts.scheduler.timers;
        this.capacity = parts.capacity;
        this.placement = parts.placement;
        this.branches = parts.branches;
        this.retries = parts.retries;
        this.forcedRollbacks = parts.forcedRollbacks;
        this.outstandingOffers = parts.outstandingOffers;
        this.connections = parts.connections;
        this.catalogUpdates = parts.catalogUpdates;
        this.forwarding = parts.forwarding;
        manageRights = new ManageRights(store);
        transactions = new TransactionQueries(parts, manageRights);
        groups = new GroupExplanations(parts, transactions, manageRights);
        queues = new QueueQueries(parts, groups, manageRights);
        messages = new MessageQueries(parts, transactions, manageRights);
        dialogs = new DialogQueries(store, timers, manageRights);
        history = new HistoryOperations(parts, manageRights);
        routes = new RouteOperations(parts, queues);
        bulk = new BulkOperations(parts, dialogs, transactions, manageRights);
    }

    /** Only for a level that every holder of the data understands. */
    public boolean raiseFeatureLevel(int level) {
        boolean higher = level > store.settings.featureLevel();
        if (higher) {
            store.record(new Change.LevelRaised(level), Store.Durability.SYNCED);
            forwarding.start();
        }
        return higher;
    }

    public boolean setPolicy(Address address, QueuePolicy policy) {
        boolean durable = manageRights.isDurable(address);
        Change change = Change.PolicySet.of(address, policy);
        if (change instanceof Change.WholePolicySet) {
            checkLevel(FeatureLevel.PEER_FEATURES, "Storing this policy");
        }
        store.record(change, Store.Durability.SYNCED.when(durable));
        return true;
    }

    public boolean pause(Address address) {
        ScheduledQueue queue = manageRights.existing(address);
        if (queue.stored.paused()) {
            return false;
        }
        store.record(new Change.Paused(address, true), Store.Durability.SYNCED.when(queue.stored.durable));
        outstandingOffers.offersOf(queue).forEach(outstandingOffers::recall);
        return true;
    }

    public boolean resumeQueue(Address address) {
        ScheduledQueue queue = scheduler.findQueue(address);
        if (queue == null || (!queue.stored.stopped() && !queue.stored.paused())) {
            return false;
        }
        if (queue.stored.stopped()) {
            store.record(new Change.Stopped(address, false), Store.Durability.SYNCED.when(queue.stored.durable));
        }
        if (queue.stored.paused()) {
            store.record(new Change.Paused(address, false), Store.Durability.SYNCED.when(queue.stored.durable));
            // The queue does not know who waits for more of a group that they hold.
            connections
                    .sessions()
                    .filter(session -> session.waiter != null)
                    .forEach(session -> scheduler.wakeups.wake(session.own));
        }
        return true;
    }

    public boolean park(GroupKey key) {
        StoredMessage first = blockingMessageOfFree(key);
        if (first == null || scheduler.heldBack.damageOf(ScheduledGroup.of(first)) != null) {
            return false;
        }
        Store.Durability durability = Store.Durability.SYNCED.when(first.durable);
        // A checkpoint saves a group's back-off with a suspect.
        store.record(new Change.Failed(new long[0], new long[] {first.id}), durability);
        store.record(
                new Change.HeldBack(
                        first.id,
                        timers.wallMillis() + HeldBackGroups.FOREVER_MILLIS,
                        HeldBackGroups.FOREVER_MILLIS,
                        true),
                durability);
        return true;
    }

    public boolean resume(GroupKey key) {
        ScheduledGroup group = scheduler.findGroup(key);
        return group != null && resumeGroup(scheduler, group);
    }

    static boolean resumeGroup(Scheduler scheduler, ScheduledGroup group) {
        StoredMessage lastFailed = group.isFailing() ? group.stored.lastFailed() : null;
        if (lastFailed == null || scheduler.heldBack.damageOf(group) != null) {
            return false;
        }
        scheduler.store.record(new Change.Resumed(lastFailed.id), Store.Durability.SYNCED.when(lastFailed.durable));
        return true;
    }

    public boolean skip(GroupKey key) {
        StoredMessage first = blockingMessageOfFree(key);
        if (first == null) {
            return false;
        }
        HeldBackGroups.Damaged damaged = scheduler.heldBack.damageOf(ScheduledGroup.of(first));
        if (damaged != null) {
            return skipDamaged(ScheduledGroup.of(first), damaged);
        }
        if (key.queue()
                .equals(Address.queue(
                        ScheduledGroup.of(first).queue.stored.policy().deadLetterQueue()))) {
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT,
                    "Queue " + key.queue() + " is its own dead-letter queue, so a skip would only reorder the group");
        }
        retries.deadLetter(first, "skipped by an operator");
        return true;
    }

    /** A dead letter that cannot be read would only hold up the dead-letter queue, so the message is discarded. */
    private boolean skipDamaged(ScheduledGroup group, HeldBackGroups.Damaged damaged) {
        StoredMessage message = damaged.message();
        if (message == null) {
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT,
                    "No message of " + group.key() + " is at fault. " + DamagedGroups.explain(damaged));
        }
        store.record(new Change.Dropped(message.id), Store.Durability.SYNCED.when(message.durable));
        // The message may have moved on with its dialog.
        scheduler.heldBack.endDelay(group);
        // Damage seldom keeps to one message, and the operator should hear of the next at once.
        StoredMessage next = group.waitingList.first();
        if (next != null) {
            scheduler.reader.contentOf(next);
        }
        return true;
    }

    public boolean deleteState(GroupKey key) {
        ScheduledGroup group = scheduler.findGroup(key);
        if (group == null || group.holder() != null || !group.stored.hasState()) {
            return false;
        }
        store.record(new Change.StateDeleted(key), Store.Durability.SYNCED.when(group.queue.stored.durable));
        return true;
    }

    public boolean setState(GroupKey key, byte[] state) {
        boolean durable = manageRights.isDurable(key.queue());
        ScheduledGroup group = scheduler.findGroup(key);
        if (group != null && group.holder() != null) {
            return false;
        }
        checkLevel(FeatureLevel.SAGAS, "Setting state");
        asOperator(() -> {
            placement.checkLivesHere(key);
            return true;
        });
        capacity.checkForOperator(new ResourceNeed(
                state.length + key.size(),
                HeapEstimates.ofWrite(key) + HeapEstimates.ofQueue(key.queue()),
                group != null));
        store.recordTime(timers.wallMillis());
        store.record(new Change.StateSet(key, store.payloads.put(state)), Store.Durability.SYNCED.when(durable));
        return true;
    }

    /** Returns nothing while it is not known whether the application has the group: the caller asks again. */
    public Optional<Boolean> rollBackHolder(GroupKey key) {
        ScheduledGroup group = scheduler.findGroup(key);
        UnsettledWork holder = group == null ? null : UnsettledWork.holderOf(group);
        if (group == null || holder == null) {
            return Optional.of(false);
        }
        Offer reservation = group.isLocked() ? null : holder.reservation();
        if (reservation != null && outstandingOffers.recallAndCheckPending(reservation)) {
            return Optional.empty();
        }
        if (holder.transaction != null && !holder.transaction.isActive()) {
            return Optional.of(false);
        }
        String reason = "An operator rolled back the holder of " + key;
        forcedRollbacks.rollBack(
                reservation == null ? holder : reservation.session.work,
                XAException.XA_RBOTHER,
                reason,
                RetryAndBackoff.Blame.NONE);
        if (reservation != null) {
            // Its client does not answer, and could still hand out what it was offered.
            connections.dismiss(reservation.session.client, Fault.ROLLED_BACK, reason);
        }
        return Optional.of(true);
    }

    public boolean declare(Rights rights, Declaration declaration) {
        return asOperator(() -> catalogUpdates.declare(rights, declaration, true));
    }

    public boolean drop(Rights rights, Declaration declaration) {
        return asOperator(() -> catalogUpdates.drop(rights, declaration));
    }

    public List<Declaration> declarations(Rights rights) {
        return store.settings.catalog().all().stream()
                .filter(declaration -> rights.allows(Rights.Right.MANAGE, declaration.name()))
                .toList();
    }

    public boolean cleanUp(Rights rights, DialogHandle handle) {
        DialogSide side = store.dialogs.find(handle);
        if (side == null) {
            return false;
        }
        manageRights.check(rights, side.queue().address);
        store.record(
                new Change.BrokerStep(new Effect.Ended(handle, null, true, store.backlog.newId(), 0)),
                Store.Durability.SYNCED);
        return true;
    }

    public boolean decide(BranchId id, boolean commit) {
        XaBranch branch = branches.find(id);
        if (branch == null || branch.state != XaBranch.State.PREPARED) {
            return false;
        }
        branches.decide(branch, null, commit);
        if (commit) {
            // The operator answers for the other resources too.
            branches.release(branch);
        }
        return true;
    }

    public boolean forget(BranchId id) {
        XaBranch branch = branches.find(id);
        return branch != null && branches.forget(branch);
    }

    /** With a holder, the first waiting message need not be the one that the operator has in mind. */
    private @Nullable StoredMessage blockingMessageOfFree(GroupKey key) {
        ScheduledGroup group = scheduler.findGroup(key);
        return group == null || group.holder() != null ? null : group.blockingMessage();
    }

    private void checkLevel(int needed, String feature) {
        asOperator(() -> {
            store.settings.checkLevel(needed, feature);
            return true;
        });
    }

    /** Runs a step that clients take too, and reports its refusal as an operator's call does. */
    static <T> T asOperator(Supplier<T> step) {
        try {
            return step.get();
        } catch (Refusal refusal) {
            throw new ManagementException(
                    refusal.fault == Fault.SECURITY
                            ? ManagementException.Kind.DENIED
                            : ManagementException.Kind.CONFLICT,
                    refusal.reason,
                    refusal);
        }
    }
}
