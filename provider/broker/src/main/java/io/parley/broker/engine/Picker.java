package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.Location;
import io.parley.protocol.Delivery;
import io.parley.protocol.DialogInfo;
import io.parley.protocol.Event;
import io.parley.protocol.Item;
import io.parley.protocol.Limits;
import io.parley.protocol.Want;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses what one waiter is offered, and reserves it. */
final class Picker {
    /** Nothing that expires sooner than this is fetched ahead, so that it cannot go stale in the client. */
    private static final long FRESH_MILLIS = 1000;

    /** How many of a group's dialogs come with its lock. The holder asks for any other that it uses. */
    private static final int DIALOGS_WITH_LOCK = 32;

    private final Store store;
    private final Timers timers;
    private final Waiter waiter;
    private final Work work;
    private final Work own;
    private final List<Item> items = new ArrayList<>();
    private @Nullable Set<Group> briefed;
    private long bytes;
    private boolean more;

    final Offer offer;

    /** The waiting messages of a group, or of one dialog in it. */
    private interface Line {
        @Nullable
        Entry next();
    }

    Picker(Store store, Timers timers, Waiter waiter) {
        this.store = store;
        this.timers = timers;
        this.waiter = waiter;
        this.work = waiter.session.work;
        this.own = waiter.session.own;
        this.offer = new Offer(waiter.session, waiter.request);
    }

    /** The answer to the demand, or null if it has to wait. */
    Event.@Nullable Offer pick() {
        Want want = waiter.demand.want();
        if (want instanceof Want.Messages messages) {
            for (int index = 0; index < waiter.views.size(); index++) {
                pickMessages(waiter.views.get(index), messages.consumers().get(index));
            }
        } else if (want instanceof Want.NextGroup next) {
            Lane lane = waiter.views.get(0).groups.first();
            if (lane != null && !lane.group.queue.paused && !wouldOvertake(lane)) {
                offer.inTurn = next.inTurn();
                grant(lane.group);
                pickFrom(lane.group, lane.group::next);
            }
        } else {
            Group group = requireNonNull(waiter.group);
            if (!(want instanceof Want.GroupMessages of)) {
                if (group.holder == null || group.holder == work) {
                    grant(group);
                }
            } else if (group.onTrial) {
                return new Event.Offer(items, false);
            } else if (group.queue.paused) {
                return null;
            } else if (of.dialog() == null) {
                pickFrom(group, group::next);
            } else {
                pickFrom(group, nextOf(store.dialogs.find(of.dialog()), group));
            }
        }
        return items.isEmpty() ? null : new Event.Offer(items, more);
    }

    private void pickMessages(View view, int consumer) {
        boolean contended = view.waiters.size() > (view.waiters.contains(waiter) ? 1 : 0);
        while (!view.queue.stopped && !view.queue.paused && view.knowsWhatIsNext() && hasRoom()) {
            Lane lane = better(
                    better(view.groups.first(), view.ungrouped.first()),
                    better(work.firstReady(view), own == work ? null : own.firstReady(view)));
            // Waiters come before reservations.
            if (lane == null || (contended && !items.isEmpty() && lane.group.holder == null)) {
                return;
            }
            Entry entry = requireNonNull(lane.first());
            if (wouldGoStale(entry) || wouldOvertake(lane)) {
                return;
            }
            if (!withhold(entry)) {
                take(entry, lane.rank(), consumer);
            }
        }
    }

    /** Takes a group's messages in order. A suspect goes alone, so that a failure can be blamed on it. */
    private void pickFrom(Group group, Line line) {
        for (Entry entry = line.next(); entry != null; entry = line.next()) {
            if (withhold(entry)) {
                continue;
            }
            if (entry.isSuspect() && !offer.entries.isEmpty()) {
                return;
            }
            if (!hasRoom() || wouldGoStale(entry)) {
                more = true;
                return;
            }
            take(entry, 0, Delivery.NO_CONSUMER);
            if (entry.isSuspect()) {
                return;
            }
        }
        offer.drained = group;
    }

    private static Line nextOf(@Nullable Endpoint endpoint, Group group) {
        Entry[] at = {endpoint == null || group.retry != null ? null : endpoint.first};
        return () -> {
            while (at[0] != null && (at[0].place() != Entry.Place.WAITING || at[0].group != group)) {
                at[0] = at[0].part().next;
            }
            return at[0];
        };
    }

    /** Sets the message aside if this transaction has ended its dialog, or set its timer again. */
    private static boolean withhold(Entry entry) {
        DialogPart part = entry.extras().part();
        if (part == null || !part.isWithdrawn()) {
            return false;
        }
        entry.group.dequeue(entry, Entry.Place.WITHHELD);
        entry.group.reschedule();
        return true;
    }

    private List<DialogInfo> dialogsOf(Group group, @Nullable Delivery delivery, boolean news) {
        List<DialogInfo> dialogs = new ArrayList<>(0);
        if (delivery == null && waiter.demand.want() instanceof Want.DialogGroup wanted) {
            Endpoint endpoint = store.dialogs.find(wanted.dialog());
            dialogs.add(endpoint != null ? endpoint.info() : requireNonNull(work.begun(wanted.dialog())));
        }
        if (news) {
            Endpoint known = delivery == null
                    ? null
                    : offer.entries.get(offer.entries.size() - 1).endpoint();
            for (Endpoint endpoint : store.dialogs.of(group.queue, group.key().id(), DIALOGS_WITH_LOCK)) {
                if (endpoint != known) {
                    dialogs.add(endpoint.info());
                }
            }
        }
        return dialogs;
    }

    private void grant(Group group) {
        offer.grant = group;
        add(group, group.next() == null ? 0 : group.lane.rank(), null);
    }

    private void take(Entry entry, long rank, int consumer) {
        byte[] content = store.contents.of(entry);
        bytes += content.length;
        offer.demanded |= !isAhead();
        offer.entries.add(entry);
        entry.group.dequeue(entry, Entry.Place.OFFERED);
        Endpoint endpoint = entry.endpoint();
        add(
                entry.group,
                rank,
                new Delivery(
                        consumer,
                        entry.deliveries() + 1,
                        entry.durable,
                        endpoint == null ? null : endpoint.info(),
                        entry.extras().properties(),
                        content));
    }

    private void add(Group group, long rank, @Nullable Delivery delivery) {
        if (isAhead()) {
            offer.speculative |= group.holder == null;
            offer.lastRank = Math.max(offer.lastRank, rank);
        }
        boolean news = isNews(group);
        List<DialogInfo> dialogs =
                group.queue.endpoints == 0 && delivery != null ? List.of() : dialogsOf(group, delivery, news);
        long stateLocation = news ? work.stateLocation(group) : Location.NONE;
        byte[] state = stateLocation == Location.NONE ? null : store.contents.get(stateLocation);
        bytes += state == null ? 0 : state.length;
        if (group.key != null && group.holder == null) {
            group.setHolder(own);
            offer.reserved.add(group);
        }
        group.reschedule();
        if (offer.queues.isEmpty() || offer.queues.get(offer.queues.size() - 1) != group.queue) {
            offer.queues.add(group.queue);
        }
        items.add(new Item(group.key, state, dialogs, delivery));
    }

    /** Whether the client needs the group's state. In XA, another session may be the one that locked it. */
    private boolean isNews(Group group) {
        if (!waiter.session.transacted || group.key == null || group.holder == null) {
            return waiter.session.transacted && group.key != null;
        }
        if (work == own || group.holder != work) {
            return false;
        }
        if (briefed == null) {
            briefed = new HashSet<>();
        }
        return briefed.add(group);
    }

    /** The session's next call will free the groups of its last XA transaction, and one of those may be due first. */
    private boolean wouldOvertake(Lane lane) {
        Work settled = waiter.session.settled;
        Lane held = settled == null || !waiter.isAhead() ? null : settled.firstReady(lane.view);
        return held != null && held.key() < lane.key();
    }

    /** Whether the next item would be one that no caller is known to be waiting for. */
    private boolean isAhead() {
        return waiter.isAhead() || !items.isEmpty();
    }

    private boolean wouldGoStale(Entry entry) {
        return entry.extras().expirationMillis() != 0
                && isAhead()
                && entry.expiresBy(timers.wallMillis() + FRESH_MILLIS);
    }

    private boolean hasRoom() {
        return offer.entries.size() < waiter.count() && bytes < Limits.OFFER_BYTES;
    }

    private static @Nullable Lane better(@Nullable Lane one, @Nullable Lane other) {
        return one == null || (other != null && other.key() < one.key()) ? other : one;
    }
}
