package io.parley.broker.runtime;

/**
 * Decides whether a slow sync should wait briefly for more commits. Sessions that commit in a loop fall into two shifts,
 * one of which always just misses the other's sync. Waiting for those that have just been answered lets all of them share
 * each sync. If they do not come back in time, the waiting is tried less and less often.
 */
final class Gathering {
    private static final int LONGEST_WAIT_IN_SYNCS = 5;

    private final boolean patient;
    private final Gamble gamble = new Gamble();
    private int arrived;
    private int inSync;
    private int expected;
    private long deadlineNanos;
    private int arrivedAtLastLook;
    private long gapNanos;
    private long latestNanos;

    /**
     * A patient gathering goes on for as long as commits keep coming. That pays if a sync takes processor time from the
     * sessions, as a round of replication does, and not if they could have worked during it.
     */
    Gathering(boolean patient) {
        this.patient = patient;
    }

    /** A request needs the next sync. */
    void count() {
        arrived++;
    }

    /** How much longer the next sync should wait. */
    long nanosToWait(long nowNanos) {
        if (patient && arrived > arrivedAtLastLook) {
            arrivedAtLastLook = arrived;
            deadlineNanos += Math.max(0, Math.min(nowNanos + gapNanos - deadlineNanos, latestNanos - deadlineNanos));
        }
        return arrived >= expected ? 0 : Math.max(0, deadlineNanos - nowNanos);
    }

    void onSyncStart(long nowNanos) {
        if (expected > 0) {
            gamble.settle(arrived >= expected && nowNanos - deadlineNanos <= 0);
        }
        inSync = arrived;
        arrived = 0;
        expected = 0;
    }

    /** A longer wait than the sync itself, with no commit arriving, could not pay. */
    void onSyncEnd(long nowNanos, long usualSyncNanos) {
        if (gamble.takes()) {
            expected = inSync + arrived;
            arrivedAtLastLook = arrived;
            gapNanos = usualSyncNanos * 3 / 4;
            deadlineNanos = nowNanos + gapNanos;
            latestNanos = nowNanos + LONGEST_WAIT_IN_SYNCS * usualSyncNanos;
        }
    }
}
