package io.parley.internal.broker.engine.scheduling;

import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.IntrusiveList;
import io.parley.internal.protocol.GroupKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The unit of scheduling: a group's waiting messages and its lock. A group without a key is never locked. */
public final class ScheduledGroup extends IntrusiveList.Member {
    public final StoredGroup stored;
    public final ScheduledQueue queue;

    /** All its waiting messages. */
    public final WaitingList waitingList;

    /** Those that match each selector in use. */
    private @Nullable List<WaitingList> selected;

    /** When it last had its turn, on the scale of message ids. It counts as no older than that. */
    public long lastTurn;

    /** Who has the group locked or reserved. */
    private @Nullable LockHolder holder;

    /** False while the holder is only known to have been offered the group. */
    private boolean locked;

    /** Somebody waits for its lock. */
    private boolean awaited;

    /** The holder has received a suspect, and gets no more by group. */
    public boolean hasSuspect;

    /** The holder has withdrawn so many of its messages that it gets no more until it settles. */
    public boolean withheld;

    /** It delivers nothing until its retry is due. See {@link HeldBackGroups}. */
    boolean delayed;

    /** The cause of failure that it is listed under. */
    @Nullable
    Long causeId;

    private ScheduledGroup(StoredGroup stored) {
        this.stored = stored;
        this.queue = ScheduledQueue.of(stored.queue);
        this.waitingList = new WaitingList(this, queue.view);
    }

    public static ScheduledGroup of(StoredGroup stored) {
        if (stored.attachment == null) {
            stored.attachment = new ScheduledGroup(stored);
        }
        return (ScheduledGroup) stored.attachment;
    }

    /** The group that a message is delivered in. It is the recorded one, unless its holder has moved its dialog. */
    public static ScheduledGroup of(StoredMessage message) {
        ScheduledGroup recorded = of(message.group());
        Map<DialogSide, ScheduledGroup> moves = recorded.queue.uncommittedMoves;
        return moves.isEmpty() ? recorded : moves.getOrDefault(message.side(), recorded);
    }

    public GroupKey key() {
        return stored.key();
    }

    public boolean hasKey() {
        return stored.hasKey();
    }

    public @Nullable LockHolder holder() {
        return holder;
    }

    public boolean isLocked() {
        return locked;
    }

    public boolean isAwaited() {
        return awaited;
    }

    public boolean isDelayed() {
        return delayed;
    }

    public boolean isParked() {
        return isIn(queue.parked);
    }

    /** Whether it is parked, backing off or being tried again. */
    public boolean isFailing() {
        return isParked() || isIn(queue.backingOff) || isIn(queue.retrying);
    }

    public boolean isListedByCause() {
        return causeId != null;
    }

    /** The message that may be delivered next. */
    public @Nullable StoredMessage next() {
        return delayed || withheld ? null : waitingList.first();
    }

    /** The waiting message that an operator means. */
    public @Nullable StoredMessage blockingMessage() {
        StoredMessage lastFailed = stored.lastFailed();
        return lastFailed != null && DeliveryStage.WAITING.has(lastFailed) ? lastFailed : waitingList.first();
    }

    /** Keeps the group for someone who is being offered it. The caller then reschedules. */
    public void reserve(@Nullable LockHolder next) {
        queue.heldGroups += (next == null ? 0 : 1) - (holder == null ? 0 : 1);
        holder = next;
    }

    void lock(LockHolder next) {
        locked = true;
        if (holder != next) {
            reserve(next);
            reschedule();
        }
        // A session of the same transaction may have been waiting to learn whose it is.
        wakeLockWaiters();
    }

    /** Ends a lock or a reservation. */
    public void release() {
        reserve(null);
        locked = false;
        hasSuspect = false;
        wakeLockWaiters();
        reschedule();
    }

    public void setAwaited(boolean any) {
        awaited = any;
        reschedule();
    }

    public void wakeLockWaiters() {
        if (awaited) {
            queue.wakeups.unlocked.add(this);
        }
    }

    /** Takes a waiting message out of every waiting list. The caller then reschedules. */
    public void dequeue(StoredMessage message, DeliveryStage place) {
        place.put(message);
        waitingList.remove(message);
        unselect(message);
    }

    /** Puts the group where its messages can be found, after any change, or forgets it if nothing is left of it. */
    public void reschedule() {
        waitingList.reschedule();
        if (selected != null) {
            selected.forEach(WaitingList::reschedule);
        }
        if (holder == null && !awaited && stored.forgetIfEmpty()) {
            queue.noteIfIdle();
        }
    }

    /** Reschedules for a message that nobody was counting on: a new one, or one that is due again. */
    void announce(long rank) {
        reschedule();
        if (!delayed) {
            queue.wakeups.overtake(queue, rank);
            if (holder != null) {
                queue.wakeups.wake(holder);
            }
        }
    }

    /** Takes a message out of the waiting lists of selectors. */
    void unselect(StoredMessage message) {
        WaitingList.Match first = queue.matchesOf(message);
        if (first != null) {
            for (WaitingList.Match match = first; match != null; match = match.sibling) {
                match.waitingList.view.remove(match);
            }
            queue.setMatches(message, null);
        }
    }

    /** Whether a selector that is in use matches any of its waiting messages. */
    boolean isSelected() {
        return selected != null;
    }

    WaitingList addList(QueueView view) {
        WaitingList added = new WaitingList(this, view);
        // Only a lock or a back-off moves all of a group's waiting lists at once.
        if (stored.canBeHeldBack()) {
            if (selected == null) {
                selected = new ArrayList<>(1);
            }
            selected.add(added);
        }
        return added;
    }

    void removeList(WaitingList removed) {
        if (selected != null && selected.remove(removed) && selected.isEmpty()) {
            selected = null;
        }
    }
}
