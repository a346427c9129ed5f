package io.parley.broker.engine;

import io.parley.broker.engine.record.Change;
import io.parley.broker.engine.record.Effect;
import io.parley.broker.journal.Location;
import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.QueueStatus;
import io.parley.catalog.Declaration;
import io.parley.protocol.Address;
import io.parley.protocol.BranchId;
import io.parley.protocol.Fault;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Handle;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javax.transaction.xa.XAException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator can do and see. Each call runs on the engine's thread. */
public final class Operations {
    private static final Logger LOG = LoggerFactory.getLogger(Operations.class);

    private final Store store;
    private final Timers timers;
    private final Retries retries;
    private final Dispatcher dispatcher;
    private final Reservations reservations;
    private final Connections connections;
    private final Declarer declarer;

    Operations(
            Store store,
            Timers timers,
            Retries retries,
            Dispatcher dispatcher,
            Reservations reservations,
            Connections connections,
            Declarer declarer) {
        this.store = store;
        this.declarer = declarer;
        this.timers = timers;
        this.retries = retries;
        this.dispatcher = dispatcher;
        this.reservations = reservations;
        this.connections = connections;
    }

    public boolean setPolicy(Address queue, QueuePolicy policy) {
        store.record(new Change.PolicySet(queue, policy), Store.Keep.SYNCED);
        return true;
    }

    public boolean resumeQueue(Address address) {
        Queue queue = store.backlog.findQueue(address);
        if (queue == null || !queue.stopped) {
            return false;
        }
        LOG.info("An operator resumes queue {}", address);
        store.record(new Change.Stopped(address, false), Store.Keep.SYNCED);
        return true;
    }

    public boolean resume(GroupKey key) {
        Group group = store.backlog.findGroup(key);
        Entry culprit = group == null || (!group.parked && group.retry == null) ? null : group.culprit;
        if (culprit == null) {
            return false;
        }
        LOG.info("An operator resumes {}", key);
        store.record(new Change.Resumed(culprit.id), Store.Keep.SYNCED.when(culprit.durable));
        return true;
    }

    public boolean skip(GroupKey key) {
        Group group = store.backlog.findGroup(key);
        // With a holder, the first waiting message need not be the one that the operator has in mind.
        Entry first = group == null || group.holder != null ? null : group.blocker();
        if (first == null) {
            return false;
        }
        retries.deadLetter(first, "skipped by an operator");
        return true;
    }

    /** Returns nothing while it is not known whether the application has the group: the caller asks again. */
    public Optional<Boolean> rollBackHolder(GroupKey key) {
        Group group = store.backlog.findGroup(key);
        if (group == null || group.holder == null) {
            return Optional.of(false);
        }
        Work holder = group.holder;
        Offer reservation = group.locked ? null : holder.reservation();
        if (reservation != null && reservations.recallPatiently(reservation)) {
            return Optional.empty();
        }
        if (holder.transaction != null && !holder.transaction.isActive()) {
            return Optional.of(false);
        }
        LOG.info("An operator rolls back {}, which holds {}", holder, key);
        String reason = "An operator rolled back the holder of " + key;
        dispatcher.evict(
                reservation == null ? holder : reservation.session.work,
                XAException.XA_RBOTHER,
                reason,
                Retries.Blame.NONE);
        if (reservation != null) {
            // Its client does not answer, and could still hand out what it was offered.
            connections.dismiss(reservation.session.client, Fault.ROLLED_BACK, reason);
        }
        return Optional.of(true);
    }

    /** Returns why not, if it is refused. */
    public Optional<String> declare(Declaration declaration) {
        try {
            declarer.declare(Rights.ALL, declaration, true);
            return Optional.empty();
        } catch (Refusal refusal) {
            return Optional.of(refusal.reason);
        }
    }

    public boolean cleanUp(Handle handle) {
        if (store.dialogs.find(handle) == null) {
            return false;
        }
        LOG.info("An operator cleans up {}", handle);
        store.record(new Change.Happened(new Effect.Ended(handle, null, true, 0, 0)), Store.Keep.SYNCED);
        return true;
    }

    public List<BranchStatus> branches() {
        return store.branches.awaitingManager().stream().map(Operations::status).toList();
    }

    public boolean decide(BranchId id, boolean commit) {
        Branch branch = store.branches.find(id);
        if (branch == null || branch.state != Branch.State.PREPARED) {
            return false;
        }
        LOG.warn("An operator {} the XA branch {}", commit ? "commits" : "rolls back", id);
        store.branches.decide(branch, null, commit);
        return true;
    }

    public Optional<QueueStatus> queue(Address address) {
        return Optional.ofNullable(store.backlog.findQueue(address))
                .map(queue -> new QueueStatus(
                        address.name(), queue.messages, queue.groups.size(), queue.endpoints, queue.stopped));
    }

    public Optional<GroupStatus> group(GroupKey key) {
        return Optional.ofNullable(store.backlog.findGroup(key)).map(this::status);
    }

    public List<GroupStatus> parkedGroups(Address address) {
        Queue queue = store.backlog.findQueue(address);
        return queue == null
                ? List.of()
                : queue.parked.stream().map(this::status).toList();
    }

    private static BranchStatus status(Branch branch) {
        return new BranchStatus(
                branch.id,
                branch.state == Branch.State.PREPARED
                        ? BranchStatus.State.IN_DOUBT
                        : BranchStatus.State.valueOf(branch.state.name()),
                Instant.ofEpochMilli(branch.prepared().atMillis()),
                branch.transaction.work.locks.stream()
                        .map(group -> group.key().toString())
                        .toList());
    }

    private GroupStatus status(Group group) {
        Entry first = group.blocker();
        return new GroupStatus(
                group.key().id(),
                group.messages,
                group.stateLocation != Location.NONE,
                Optional.ofNullable(group.holder).map(Work::toString),
                first == null ? 0 : first.attempts(),
                Optional.ofNullable(group.retry).map(retry -> Duration.ofNanos(timers.nanosUntil(retry))),
                group.parked);
    }
}
