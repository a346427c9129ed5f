package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.engine.record.StoredState;
import io.parley.protocol.GroupKey;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The unit of scheduling. A queue's ungrouped messages of one priority form a group without a key, which is never
 * locked or held back.
 */
final class Group {
    final Queue queue;
    final @Nullable GroupKey key;
    final Lane lane;

    /** Not yet acknowledged, whether waiting or not. */
    int messages;

    long statePosition = StoredState.NONE;

    /** The unit of work that has the group locked or reserved. */
    @Nullable
    Work holder;

    /** False while the holder is only known to have been offered the group. */
    boolean locked;

    /** The holder has received a suspect, and gets no more by group. */
    boolean onTrial;

    @Nullable
    ArrayDeque<Waiter> lockWaiters;

    /** Set while the group backs off or is parked. */
    Timers.@Nullable Timer retry;

    boolean parked;

    Group(Queue queue, @Nullable GroupKey key) {
        this.queue = queue;
        this.key = key;
        this.lane = new Lane(this, queue.view);
    }

    GroupKey key() {
        return requireNonNull(key);
    }

    /** The message that may be delivered next. */
    @Nullable
    Entry next() {
        return retry == null ? lane.first() : null;
    }

    /** Puts a message in its place. The caller then reschedules. */
    void enqueue(Entry entry) {
        entry.waiting = true;
        lane.add(entry);
    }

    /** Takes a message out of line. The caller then reschedules. */
    void dequeue(Entry entry) {
        entry.waiting = false;
        lane.remove(entry);
    }

    /** Ends a back-off, but not the parking: that takes a success or an operator. */
    void endDelay() {
        if (retry != null) {
            retry.cancel();
            retry = null;
        }
    }

    /** Puts the group where its messages can be found, after any change. */
    void reschedule() {
        if (next() == null) {
            lane.leaveHeap();
        } else if (holder != null) {
            holder.ready(lane.view).put(lane, lane.rank());
        } else {
            (key == null ? lane.view.ungrouped : lane.view.groups).put(lane, lane.rank());
            queue.agenda.offerWork(lane.view);
        }
        if (key != null
                && messages == 0
                && statePosition == StoredState.NONE
                && holder == null
                && lockWaiters == null) {
            queue.groups.remove(key.id(), this);
        }
    }

    /** Reschedules for a message that nobody was counting on: a new one, or one that is due again. */
    void announce(long rank) {
        reschedule();
        if (retry == null) {
            queue.agenda.overtake(queue, rank);
            if (holder != null) {
                queue.agenda.holders.add(holder.session);
            }
        }
    }
}
