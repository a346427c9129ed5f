package io.parley.internal.broker.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.dialogs.DialogPreviews;
import io.parley.internal.broker.engine.dialogs.DialogSteps;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.RequestOrigin;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.LockHolder;
import io.parley.internal.broker.engine.scheduling.QueueConsumer;
import io.parley.internal.broker.engine.scheduling.QueueView;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.scheduling.Wakeups;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.FollowUpActions;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Offer;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.OutstandingOffers;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.session.Waiter;
import io.parley.internal.broker.engine.session.Waiters;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.ForcedRollbacks;
import io.parley.internal.broker.engine.transactions.RetryAndBackoff;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Demand;
import io.parley.internal.protocol.request.DemandTarget;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** Matches demands with work. Each demand gets one answer, unless a claim withdraws it first. */
public final class Dispatcher {
    private static final long LOCK_WAIT_MILLIS = 30_000;
    private static final long RETRY_MILLIS = 2;

    /** Once one pass has offered so much, larger messages wait for the next, since each byte is then written too. */
    private static final long BYTES_PER_PASS = 8 << 20;

    private static final Event.Offer NOTHING = new Event.Offer(List.of(), false);

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final Outbox outbox;
    private final FollowUpActions followUps;
    private final Waiters waiters;
    private final OutstandingOffers outstandingOffers;
    private final ForcedRollbacks forcedRollbacks;
    private final DestinationAccess destinations;
    private final DialogSteps steps;
    private final Placement placement;
    private long offeredBytes;

    public Dispatcher(
            Scheduler scheduler,
            Outbox outbox,
            FollowUpActions followUps,
            Waiters waiters,
            OutstandingOffers outstandingOffers,
            ForcedRollbacks forcedRollbacks,
            DestinationAccess destinations,
            DialogSteps steps,
            Placement placement) {
        this.placement = placement;
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.outbox = outbox;
        this.followUps = followUps;
        this.waiters = waiters;
        this.outstandingOffers = outstandingOffers;
        this.forcedRollbacks = forcedRollbacks;
        this.destinations = destinations;
        this.steps = steps;
    }

    /** Called at each pass of the broker's thread. */
    public void onPass() {
        offeredBytes = 0;
    }

    public void demand(Session session, long request, Demand demand) {
        try {
            Waiter waiter = resolve(session, request, demand);
            try {
                if (!serve(waiter)) {
                    await(waiter);
                }
            } finally {
                // The group may have been made just for this demand.
                if (waiter.group != null) {
                    waiter.group.reschedule();
                }
            }
        } catch (Refusal refusal) {
            outbox.send(session, request, new Event.Denied(refusal.fault, refusal.reason));
        }
    }

    /** Takes up the demands that were set aside, as if they had been slow to arrive. */
    public void resume(Client client) {
        if (!client.deferred.isEmpty() && !client.peer.isBehind()) {
            Waiter waiter = client.deferred.values().iterator().next();
            client.deferred.remove(waiter.session);
            Demand demand = waiter.demand;
            if (waiter.deadline != null && demand.waitMillis() > 0) {
                // Rounded up, since a wait never ends early.
                long left = (timers.nanosUntil(waiter.deadline) + 999_999) / 1_000_000;
                demand = new Demand(demand.want(), demand.count(), left);
            }
            demand(waiter.session, waiter.request, demand);
            followUps.add(() -> resume(client));
        }
    }

    /** Serves everyone who is to be woken. Only the engine calls this, after each of its steps. */
    public void serveWaiters() {
        Wakeups wakeups = scheduler.wakeups;
        for (ScheduledGroup group; (group = wakeups.unlocked.poll()) != null; ) {
            serveLockWaiters(group);
        }
        for (LockHolder holder; (holder = wakeups.withOrphans.poll()) != null; ) {
            ((UnsettledWork) holder).sessions.forEach(this::recallOrphans);
        }
        for (LockHolder holder; (holder = wakeups.holders.poll()) != null; ) {
            ((UnsettledWork) holder).sessions.forEach(this::serveHolder);
        }
        for (QueueView view; (view = wakeups.changedViews.poll()) != null; ) {
            List.copyOf(waiters.of(view)).forEach(this::serve);
        }
        for (QueueView view; (view = wakeups.views.poll()) != null; ) {
            serveAll(view);
            view.awaitsWakeup = false;
            if (view.awaited) {
                scheduler.selectors.goOnWith(view);
            }
        }
        for (ScheduledQueue queue; (queue = wakeups.overtaken.poll()) != null; ) {
            outstandingOffers.recallOvertaken(queue);
        }
    }

    private void serveLockWaiters(ScheduledGroup group) {
        while (group.isAwaited()
                && group.holder() == null
                && serveLock(waiters.forLockOf(group).iterator().next())) {
            // Each turn answers one, and the first nearly always takes the lock.
        }
        if (group.isAwaited() && group.isLocked()) {
            waiters.forLockOf(group).stream()
                    .filter(waiter -> waiter.session.work == group.holder())
                    .toList()
                    .forEach(this::serveLock);
        }
    }

    private void recallOrphans(Session session) {
        if (session.offer != null && session.offer.messages.stream().anyMatch(StoredMessage::isOrphan)) {
            outstandingOffers.recall(session.offer);
        }
    }

    private void serveHolder(Session session) {
        Offer offer = session.offer;
        if (session.waiter != null && session.waiter.wantedLock() == null) {
            serve(session.waiter);
        } else if (offer != null && offer.drained != null && offer.drained.next() != null) {
            outstandingOffers.recall(offer);
        }
    }

    /** The holder may have moved or ended the dialog that the waiter is after, and then it starts again. */
    private boolean serveLock(Waiter waiter) {
        if (waiter.demand.want() instanceof DemandTarget.DialogGroup wanted) {
            DialogSide side = store.dialogs.find(wanted.dialog());
            if (side == null
                    || !DialogPreviews.groupOf(side, waiter.session.work)
                            .equals(requireNonNull(waiter.group).key())) {
                waiters.withdraw(waiter.session);
                demand(waiter.session, waiter.request, waiter.demand);
                return true;
            }
        }
        return serve(waiter);
    }

    private void serveAll(QueueView view) {
        // Serving a waiter removes it from the set, and the first one nearly always takes all there is.
        while (view.hasFreeWork() && view.awaited) {
            if (!serve(waiters.of(view).iterator().next())) {
                break;
            }
        }
        if (view.hasFreeWork() || view.queue.stored.stopped()) {
            List.copyOf(waiters.of(view)).forEach(this::serve);
        }
    }

    private Waiter resolve(Session session, long request, Demand demand) {
        if (session.branch != null && session.branch.xaResult != null) {
            throw new Refusal(Fault.ROLLED_BACK, session.branch.xaResult.message());
        }
        LimitChecks.check(demand.want());
        // A group that is locked by name may have to be made.
        boolean makesGroup =
                demand.want() instanceof DemandTarget.NamedGroup || demand.want() instanceof DemandTarget.DialogGroup;
        if (session.work.isLarge()
                && !(makesGroup ? store.memory.hasRoomToStore(0, true, 0) : store.memory.hasRoomForDeliveries())) {
            throw store.memory.refusal("receive before this session commits or acknowledges", Fault.SHORTAGE);
        }
        List<QueueView> views = new ArrayList<>(1);
        ScheduledGroup group = null;
        if (demand.want() instanceof DemandTarget.Messages messages) {
            for (int id : messages.consumers()) {
                QueueConsumer consumer = session.consumers.get(id);
                if (consumer == null) {
                    throw new Refusal(Fault.ILLEGAL_STATE, "The consumer is closed");
                }
                if (!session.suspended.contains(id)) {
                    views.add(consumer.view);
                }
            }
            // As with a stopped queue, the demand fails only if it has nothing else to take messages from.
            if (views.isEmpty()) {
                messages.consumers()
                        .forEach(id -> destinations.checkStillReadable(
                                session.client, requireNonNull(session.consumers.get(id)).view.queue));
            }
        } else if (demand.want() instanceof DemandTarget.NextGroup next) {
            ScheduledQueue queue = destinations.queueToRead(session.client, next.queue());
            QueuePolicy policy = queue.stored.policy();
            if (policy.sticky() || policy.exclusive()) {
                throw new Refusal(
                        Fault.ILLEGAL_STATE,
                        "Queue " + queue.address + " is " + (policy.sticky() ? "sticky" : "exclusive")
                                + ", so it needs a consumer, and cannot be asked for its next group");
            }
            session.readGroupsOf(queue);
            views.add(queue.view);
        } else if (demand.want() instanceof DemandTarget.NamedGroup named) {
            ScheduledQueue queue =
                    destinations.queueToRead(session.client, named.group().queue());
            placement.checkLivesHere(new GroupKey(queue.address, named.group().id()));
            group = queue.group(named.group().id());
        } else if (demand.want() instanceof DemandTarget.GroupMessages of) {
            group = session.work.heldGroup(scheduler, of.group());
            destinations.checkStillReadable(session.client, group.queue);
        } else if (demand.want() instanceof DemandTarget.DialogGroup of) {
            DialogSide side = steps.find(session.client, of.dialog());
            DialogInfo begun = session.work.begun(of.dialog());
            if (side == null && begun == null) {
                throw DialogSteps.ended(of.dialog());
            }
            group = side != null
                    ? ScheduledQueue.of(side.queue())
                            .group(DialogPreviews.groupOf(side, session.work).id())
                    : session.work.heldGroup(scheduler, requireNonNull(begun).group());
        }
        return new Waiter(session, request, demand, views, group);
    }

    /** Answers the waiter or sets it aside, and says whether it did either. */
    private boolean serve(Waiter waiter) {
        Client client = waiter.session.client;
        if (client.peer.isBehind()) {
            waiters.withdraw(waiter.session);
            client.deferred.put(waiter.session, waiter);
            return true;
        }
        ScheduledQueue stopped = stoppedSource(waiter);
        if (stopped != null) {
            String reason = "Queue " + stopped.address + " was " + stopped.stored.describeStop()
                    + ", and delivers nothing until it is resumed";
            waiters.answer(waiter, new Event.Denied(Fault.ILLEGAL_STATE, reason));
            return true;
        }
        if (waiter.retry != null) {
            return false;
        }
        OfferBuilder builder = new OfferBuilder(scheduler, waiters, waiter, offeredBytes < BYTES_PER_PASS);
        Event.Offer event;
        try {
            event = builder.pick();
        } catch (Refusal refusal) {
            waiters.answer(waiter, new Event.Denied(refusal.fault, refusal.reason));
            return true;
        }
        if (event == null) {
            if (builder.interrupted && !waiter.isAhead()) {
                retryLater(waiter);
            }
            return false;
        }
        offeredBytes += builder.bytes();
        List<StoredMessage> offered = builder.offer.messages;
        if (event.acknowledgeAhead() && StoredMessage.anyDurable(offered)) {
            // A restart may give the id of a message that is not durable to another.
            long[] ids = offered.stream()
                    .mapToLong(message -> message.durable ? message.id : 0)
                    .toArray();
            store.record(
                    new Change.OfferedTo(
                            new RequestOrigin(client.id, waiter.session.number, waiter.request),
                            ids,
                            client.peer.isInProcess()),
                    Store.Durability.SYNCED);
        }
        store.record(
                new Change.Offered(StoredMessage.ids(offered)),
                Store.Durability.SYNCED.when(StoredMessage.anyDurable(offered)));
        waiters.answer(waiter, event);
        if (!event.items().isEmpty()) {
            outstandingOffers.add(builder.offer);
        }
        return true;
    }

    private void retryLater(Waiter waiter) {
        waiter.retry = new Timers.Timer(() -> {
            waiter.retry = null;
            if (waiter.session.waiter == waiter) {
                serveLock(waiter);
            }
        });
        timers.set(waiter.retry, RETRY_MILLIS);
    }

    /** A stopped queue, if the waiter has no other to take messages from. */
    private static @Nullable ScheduledQueue stoppedSource(Waiter waiter) {
        ScheduledQueue source = waiter.group == null || waiter.wantedLock() != null ? null : waiter.group.queue;
        for (QueueView view : waiter.views) {
            source = view.queue;
            if (!source.stored.stopped()) {
                break;
            }
        }
        return source != null && source.stored.stopped() ? source : null;
    }

    private void await(Waiter waiter) {
        long waitMillis = waiter.demand.waitMillis();
        ScheduledGroup lock = waiter.wantedLock();
        if (waiter.isAhead()) {
            waiters.answer(waiter, NOTHING);
            return;
        }
        // First, since a selector searches further for a consumer that waits.
        waiters.add(waiter);
        if (!mayYetBeServed(waiter) && waitMillis == 0) {
            waiters.answer(waiter, NOTHING);
            return;
        }
        if (lock != null && Waiters.closesCycle(waiter.session.work, lock)) {
            String reason = "Deadlock: " + lock.key() + " is held by " + lock.holder()
                    + ", which is waiting in turn for this session. This session has been rolled back";
            waiters.withdraw(waiter.session);
            forcedRollbacks.rollBack(
                    waiter.session.work, XAException.XA_RBDEADLOCK, reason, RetryAndBackoff.Blame.NONE);
            throw new Refusal(Fault.DEADLOCK, reason);
        }
        if (lock != null) {
            waiters.addForLock(waiter, lock);
        }
        if (waitMillis >= 0 || lock != null) {
            waiter.recallDeadlineNanos = timers.nowNanos() + OutstandingOffers.RECALL_WAIT_NANOS;
            waiter.deadline = new Timers.Timer(() -> timeOut(waiter));
            timers.set(waiter.deadline, waitMillis >= 0 ? waitMillis : LOCK_WAIT_MILLIS);
        }
    }

    private boolean mayYetBeServed(Waiter waiter) {
        boolean recalling = outstandingOffers.recallFor(waiter);
        return scheduler.selectors.lookIn(waiter.views) || recalling || waiter.retry != null;
    }

    private void timeOut(Waiter waiter) {
        ScheduledGroup lock = waiter.wantedLock();
        if (scheduler.selectors.lookIn(waiter.views)
                || waiter.retry != null
                || (timers.nowNanos() < waiter.recallDeadlineNanos && outstandingOffers.recallFor(waiter))) {
            timers.set(requireNonNull(waiter.deadline), 1);
        } else if (lock != null && waiter.demand.waitMillis() < 0) {
            String reason = "Waited " + LOCK_WAIT_MILLIS / 1000 + " s for " + lock.key() + ", which is held by "
                    + lock.holder();
            waiters.answer(waiter, new Event.Denied(Fault.LOCK_TIMEOUT, reason));
        } else {
            waiters.answer(waiter, NOTHING);
        }
    }
}
