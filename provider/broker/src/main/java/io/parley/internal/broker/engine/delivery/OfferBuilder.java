package io.parley.internal.broker.engine.delivery;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.Damage;
import io.parley.internal.broker.engine.dialogs.DialogPreviews;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.HeldBackGroups;
import io.parley.internal.broker.engine.scheduling.QueueConsumer;
import io.parley.internal.broker.engine.scheduling.QueueView;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.scheduling.WaitingList;
import io.parley.internal.broker.engine.session.Offer;
import io.parley.internal.broker.engine.session.StickyDeliveries;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.session.Waiter;
import io.parley.internal.broker.engine.session.Waiters;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Payloads;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.UnsettledOffers;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.reply.Delivery;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.reply.OfferItem;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.DemandTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses what one waiter is offered, and reserves it. */
public final class OfferBuilder {
    /** Nothing that expires sooner than this is fetched ahead, so that it cannot go stale in the client. */
    private static final long FRESH_MILLIS = 1000;

    /** How many of a group's dialogs come with its lock. The holder asks for any other that it uses. */
    private static final int DIALOGS_WITH_LOCK = 32;

    /** How many messages one pick may pass over, and what one that needs a record counts as. */
    private static final int MOST_PASSED = 1024;

    private static final int DISCARD_WEIGHT = 16;

    /** They are all put back in one step when the transaction settles. */
    private static final int MOST_WITHHELD = 10_000;

    /** An offer of this size never waits, so that large messages and their slow readers hold up nobody else. */
    private static final long SMALL_BYTES = 16 << 10;

    private final Scheduler scheduler;
    private final Store store;
    private final Waiters waiters;
    private final Timers timers;
    private final Waiter waiter;
    private final UnsettledWork work;
    private final UnsettledWork own;
    private final boolean mayBeLarge;
    private final List<OfferItem> items = new ArrayList<>();
    private final Set<ScheduledGroup> describedGroups = new HashSet<>(0);
    private @Nullable Damage damagedState;
    private long bytes;
    private boolean more;
    private int passed;

    /** It has stopped short of something that a later pick may get to. */
    boolean interrupted;

    final Offer offer;

    /** What has been read for one item, and whether its client needs to be told of the group. */
    private record Load(boolean needsState, byte @Nullable [] state, byte @Nullable [] content) {}

    /** The waiting messages of a group, or of one dialog in it. */
    private interface MessageSource {
        @Nullable
        StoredMessage next();
    }

    OfferBuilder(Scheduler scheduler, Waiters waiters, Waiter waiter, boolean mayBeLarge) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.waiters = waiters;
        this.mayBeLarge = mayBeLarge;
        this.waiter = waiter;
        this.work = waiter.session.work;
        this.own = waiter.session.own;
        this.offer = new Offer(waiter.session, waiter.request);
    }

    /** The size of the bodies and state that it has picked. */
    long bytes() {
        return bytes;
    }

    /** The answer to the demand, or null if it has to wait. */
    Event.@Nullable Offer pick() {
        DemandTarget want = waiter.demand.want();
        if (want instanceof DemandTarget.Messages messages) {
            for (int index = 0; index < messages.consumers().size() && !hasStickyMessages(); index++) {
                offer.sticky = null;
                pickMessages(messages.consumers().get(index));
            }
        } else if (want instanceof DemandTarget.NextGroup next) {
            pickGroup(waiter.views.get(0), next.inTurn());
        } else {
            ScheduledGroup group = requireNonNull(waiter.group);
            if (!(want instanceof DemandTarget.GroupMessages of)) {
                if (group.holder() == null || group.holder() == work) {
                    grantNamed(group);
                }
            } else if (group.hasSuspect || group.withheld) {
                return new Event.Offer(items, false);
            } else if (group.queue.stored.paused() || group.queue.stored.deleted()) {
                return null;
            } else if (of.dialog() == null) {
                pickFrom(group, group::next);
            } else {
                pickFrom(group, nextOf(store.dialogs.find(of.dialog()), group));
            }
        }
        return items.isEmpty() ? null : new Event.Offer(items, more, allowsAcknowledgingAhead());
    }

    /** The offer is then remembered for a while even if its session is lost, and that takes memory. */
    private boolean allowsAcknowledgingAhead() {
        return waiter.session.acknowledgesAhead
                && waiter.demand.want() instanceof DemandTarget.Messages
                && store.settings.featureLevel() >= FeatureLevel.ACKNOWLEDGING_AHEAD
                && store.memory.hasRoomToStore(UnsettledOffers.heapBytes(offer.messages.size()), false, 0);
    }

    /** Their groups are not pinned yet, so another consumer of the session must not be offered the next ones. */
    private boolean hasStickyMessages() {
        return offer.sticky != null && !items.isEmpty();
    }

    private void pickGroup(QueueView view, boolean inTurn) {
        for (WaitingList waitingList; (waitingList = view.groups.first()) != null && !interrupted; ) {
            if (view.queue.stored.paused() || view.queue.stored.deleted() || wouldOvertake(waitingList)) {
                return;
            }
            if (!skip(requireNonNull(waitingList.first())) && grant(waitingList.group)) {
                offer.inTurn = inTurn;
                pickFrom(waitingList.group, waitingList.group::next);
                return;
            }
        }
    }

    private void grantNamed(ScheduledGroup group) {
        if (!grant(group) && damagedState != null) {
            throw new Refusal(
                    Fault.ILLEGAL_STATE,
                    "Cannot lock " + group.key() + ". "
                            + DamagedGroups.explain(new HeldBackGroups.Damaged(group, null, damagedState)));
        }
    }

    private void pickMessages(int id) {
        QueueConsumer consumer = waiter.session.consumers.get(id);
        if (consumer == null
                || waiter.session.suspended.contains(id)
                || !consumer.mayReceive()
                || consumer.view.queue.absentConsumers > 0) {
            return;
        }
        QueueView view = consumer.view;
        boolean contended = !view.queue.stored.policy().exclusive()
                && waiters.of(view).size() > (waiters.of(view).contains(waiter) ? 1 : 0);
        while (!view.queue.stored.stopped()
                && !view.queue.stored.paused()
                && view.knowsWhatIsNext()
                && hasRoom()
                && !interrupted) {
            WaitingList waitingList = better(
                    better(better(view.groups.first(), view.ungrouped.first()), consumer.firstReady()),
                    better(work.firstReady(view), own == work ? null : own.firstReady(view)));
            // Waiters come before reservations.
            if (waitingList == null
                    || (contended
                            && !items.isEmpty()
                            && waitingList.group.holder() == null
                            && waitingList != consumer.firstReady())) {
                return;
            }
            StoredMessage message = requireNonNull(waitingList.first());
            if (wouldGoStale(message) || wouldOvertake(waitingList)) {
                return;
            }
            if (offer.sticky == null
                    && waitingList.group.hasKey()
                    && view.queue.stored.policy().sticky()) {
                offer.sticky = new StickyDeliveries(consumer);
            }
            if (!skip(message)) {
                take(message, waitingList.rank(), id);
            }
        }
    }

    /** Takes a group's messages in order. A suspect goes alone, so that a failure can be blamed on it. */
    private void pickFrom(ScheduledGroup group, MessageSource line) {
        for (StoredMessage message = line.next(); message != null; message = line.next()) {
            if (interrupted) {
                more = true;
                return;
            }
            if (skip(message)) {
                continue;
            }
            if (message.isSuspect() && !offer.messages.isEmpty()) {
                return;
            }
            if (!hasRoom() || wouldGoStale(message)) {
                more = true;
                return;
            }
            if (take(message, 0, Delivery.NO_CONSUMER) && message.isSuspect()) {
                return;
            }
        }
        offer.drained = group;
    }

    private static MessageSource nextOf(@Nullable DialogSide side, ScheduledGroup group) {
        StoredMessage[] at = {null};
        return () -> {
            // One that has been discarded no longer knows its neighbours.
            if (at[0] == null || DeliveryStage.GONE.has(at[0])) {
                at[0] = side == null ? null : side.first();
            }
            while (at[0] != null && (!DeliveryStage.WAITING.has(at[0]) || ScheduledGroup.of(at[0]) != group)) {
                at[0] = at[0].part().next();
            }
            return group.isDelayed() || group.withheld ? null : at[0];
        };
    }

    /** Takes the message away if it is stale, or sets it aside if this transaction has withdrawn it. */
    private boolean skip(StoredMessage message) {
        if (message.isStale(timers)) {
            StaleMessages.discard(store, message);
            passed += DISCARD_WEIGHT;
        } else if (work.steps != null && work.steps.withdraw(message)) {
            ScheduledGroup group = ScheduledGroup.of(message);
            work.steps.withheld.add(message);
            group.withheld = work.steps.withheld.size() >= MOST_WITHHELD;
            group.dequeue(message, DeliveryStage.WITHHELD);
            group.reschedule();
            passed++;
        } else {
            return false;
        }
        interrupted = passed >= MOST_PASSED;
        return true;
    }

    private List<DialogInfo> dialogsOf(ScheduledGroup group, @Nullable Delivery delivery, boolean needsState) {
        List<DialogInfo> dialogs = new ArrayList<>(0);
        if (delivery == null && waiter.demand.want() instanceof DemandTarget.DialogGroup wanted) {
            DialogSide side = store.dialogs.find(wanted.dialog());
            dialogs.add(side != null ? DialogPreviews.infoOf(side, work) : requireNonNull(work.begun(wanted.dialog())));
        }
        if (needsState) {
            DialogSide known = delivery == null
                    ? null
                    : offer.messages.get(offer.messages.size() - 1).side();
            for (DialogSide side :
                    DialogPreviews.sidesIn(store, group.queue, group.key().id(), work, DIALOGS_WITH_LOCK)) {
                if (side != known) {
                    dialogs.add(DialogPreviews.infoOf(side, work));
                }
            }
        }
        return dialogs;
    }

    /** Returns false if there is no room for the group's state just now, or that is damaged. */
    private boolean grant(ScheduledGroup group) {
        Load load = load(group, null);
        if (load != null) {
            offer.grant = group;
            add(group, group.next() == null ? 0 : group.waitingList.rank(), load, null);
        }
        return load != null;
    }

    /** Reads what an item needs, or returns null. Damage parks the group, so that the next try finds another. */
    private @Nullable Load load(ScheduledGroup group, @Nullable StoredMessage message) {
        boolean needsState = needsState(group);
        long stateLocation = needsState ? work.stateLocation(group) : Location.NONE;
        long wanted = bytes + Location.bytes(stateLocation) + (message == null ? 0 : Payloads.bytesToRead(message));
        if (wanted > SMALL_BYTES && !(mayBeLarge && store.memory.hasRoomForReply(wanted))) {
            interrupted = true;
            return null;
        }
        StoredMessage reading = null;
        try {
            byte[] state = stateLocation == Location.NONE ? null : store.payloads.get(stateLocation);
            reading = message;
            return new Load(needsState, state, message == null ? null : store.payloads.of(message, group.stored));
        } catch (DamagedPayload damage) {
            scheduler.damaged.note(group.stored, reading, damage);
            scheduler.damaged.parkAll();
            passed += DISCARD_WEIGHT;
            interrupted = passed >= MOST_PASSED;
            damagedState = reading == null ? damage.damage : null;
            return null;
        }
    }

    private boolean take(StoredMessage message, long rank, int consumer) {
        ScheduledGroup group = ScheduledGroup.of(message);
        Load load = load(group, message);
        if (load == null) {
            return false;
        }
        byte[] content = requireNonNull(load.content);
        bytes += content.length;
        offer.demanded |= !isAhead();
        Map<String, @Nullable Object> properties = offer.sticky != null && group.hasKey()
                ? offer.sticky.add(offer.messages.size(), message, content)
                : message.extras().properties();
        GroupTimer timer = message.extras().timer();
        if (timer != null) {
            properties = new HashMap<>(properties);
            properties.put(Action.SetGroupTimer.PROPERTY, timer.type());
        }
        offer.messages.add(message);
        group.dequeue(message, DeliveryStage.OFFERED);
        DialogSide side = message.side();
        add(
                group,
                rank,
                load,
                new Delivery(
                        consumer,
                        message.deliveries() + 1,
                        message.durable,
                        side == null ? null : DialogPreviews.infoOf(side, work),
                        properties,
                        content));
        return true;
    }

    private void add(ScheduledGroup group, long rank, Load load, @Nullable Delivery delivery) {
        if (isAhead()) {
            offer.speculative |= group.holder() == null;
            offer.lastRank = Math.max(offer.lastRank, rank);
        }
        if (load.needsState && group.holder() == work) {
            describedGroups.add(group);
        }
        List<DialogInfo> dialogs = group.queue.stored.openSides() == 0 && delivery != null
                ? List.of()
                : dialogsOf(group, delivery, load.needsState);
        byte[] state = load.state;
        bytes += state == null ? 0 : state.length;
        if (group.hasKey() && group.holder() == null) {
            group.reserve(own);
            offer.reserved.add(group);
        }
        group.reschedule();
        if (offer.queues.isEmpty() || offer.queues.get(offer.queues.size() - 1) != group.queue) {
            offer.queues.add(group.queue);
        }
        items.add(new OfferItem(group.stored.keyOrNull(), state, dialogs, delivery));
    }

    /** Whether the client needs the group's state. In XA, another session may be the one that locked it. */
    private boolean needsState(ScheduledGroup group) {
        if (!waiter.session.transacted || !group.hasKey() || group.holder() == null) {
            return waiter.session.transacted && group.hasKey();
        }
        return work != own && group.holder() == work && !describedGroups.contains(group);
    }

    /** The session's next call will free the groups of its last XA transaction, and one of those may be due first. */
    private boolean wouldOvertake(WaitingList waitingList) {
        UnsettledWork settled = waiter.session.settled;
        WaitingList held = settled == null || !waiter.isAhead() ? null : settled.firstReady(waitingList.view);
        return held != null && held.key() < waitingList.key();
    }

    /** Whether the next item would be one that no caller is known to be waiting for. */
    private boolean isAhead() {
        return waiter.isAhead() || !items.isEmpty();
    }

    private boolean wouldGoStale(StoredMessage message) {
        return message.extras().expirationMillis() != 0
                && isAhead()
                && message.expiresBy(timers.wallMillis() + FRESH_MILLIS);
    }

    private boolean hasRoom() {
        return offer.messages.size() < waiter.count() && bytes < Limits.OFFER_BYTES;
    }

    private static @Nullable WaitingList better(@Nullable WaitingList one, @Nullable WaitingList other) {
        return one == null || (other != null && other.key() < one.key()) ? other : one;
    }
}
