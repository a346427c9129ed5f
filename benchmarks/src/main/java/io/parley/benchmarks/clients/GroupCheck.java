package io.parley.benchmarks.clients;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Fails when a message comes out of order, twice, never, or while another thread works on its group. Messages are
 * numbered from 0 and dealt to the groups in turn.
 */
public final class GroupCheck {
    private final int groups;
    private final AtomicIntegerArray busy;
    private final AtomicIntegerArray seen;

    public GroupCheck(int groups) {
        this.groups = groups;
        this.busy = new AtomicIntegerArray(groups);
        this.seen = new AtomicIntegerArray(groups);
    }

    /** Work on this message begins. */
    public void enter(int number) {
        int group = number % groups;
        if (!busy.compareAndSet(group, 0, 1)) {
            throw new IllegalStateException("Two sessions held group " + group + " at once");
        }
        int expected = seen.getAndIncrement(group) * groups + group;
        if (number != expected) {
            throw new IllegalStateException(
                    "Group " + group + " is out of order: message " + number + " came in place of " + expected);
        }
    }

    /** Work on this message ends. Call it before the commit, since after that the group may rightly be another's. */
    public void leave(int number) {
        busy.set(number % groups, 0);
    }

    /** Checks that exactly this many messages were seen. */
    public void expectTotal(int expected) {
        int total = 0;
        for (int group = 0; group < groups; group++) {
            total += seen.get(group);
        }
        if (total != expected) {
            throw new IllegalStateException(total + " messages came in place of " + expected);
        }
    }
}
