package io.parley.broker.engine;

import java.util.ArrayDeque;
import java.util.Set;

/** Who holds which group, and who waits for whom. */
final class Locks {
    private Locks() {}

    /** Turns a reservation into a lock. */
    static void confirm(Group group, Work work) {
        if (group.key != null && !group.locked) {
            group.locked = true;
            work.locks.add(group);
        }
    }

    static void release(Group group) {
        group.holder = null;
        group.locked = false;
        group.onTrial = false;
        if (group.lockWaiters != null) {
            group.queue.agenda.unlocked.add(group);
        }
        group.reschedule();
    }

    /** Releases the locks of a unit of work, but for those that pass to the next. */
    static void releaseExcept(Work work, Set<Group> kept) {
        for (Group group : work.locks) {
            if (kept.contains(group)) {
                group.onTrial = false;
            } else {
                release(group);
            }
        }
        work.locks.clear();
        work.locks.addAll(kept);
        work.tidy();
    }

    static void join(Group group, Waiter waiter) {
        if (group.lockWaiters == null) {
            group.lockWaiters = new ArrayDeque<>(2);
        }
        group.lockWaiters.add(waiter);
    }

    static void leave(Group group, Waiter waiter) {
        if (group.lockWaiters != null && group.lockWaiters.remove(waiter) && group.lockWaiters.isEmpty()) {
            group.lockWaiters = null;
            group.reschedule();
        }
    }

    /**
     * Whether the session would wait for itself. A session waits for one lock at a time, so the waits form a chain,
     * and it has claimed its offer first, so every lock on the chain is known.
     */
    static boolean closesCycle(Session session, Group wanted) {
        for (Group group = wanted; group != null && group.holder != null; ) {
            Session holder = group.holder.session;
            if (holder == session) {
                return true;
            }
            group = holder.waiter == null ? null : holder.waiter.wantedLock();
        }
        return false;
    }
}
