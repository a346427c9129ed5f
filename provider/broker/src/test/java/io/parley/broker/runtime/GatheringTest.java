package io.parley.broker.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GatheringTest {
    private static final long SYNC = 1000;

    private Gathering gathering = Gathering.brief();
    private long now;

    @Test
    void aLoneSessionNeverWaits() {
        for (int commit = 0; commit < 10; commit++) {
            gathering.count();
            assertThat(gathering.nanosToWait(now)).isZero();
            sync(0);
        }
    }

    @Test
    void theShiftThatMissedASyncWaitsUntilTheOtherIsBack() {
        gathering.count();
        gathering.count();
        sync(3);

        gathering.count();
        assertThat(gathering.nanosToWait(now)).isPositive().isLessThan(SYNC);
        gathering.count();
        assertThat(gathering.nanosToWait(now)).isZero();
    }

    @Test
    void itSeldomWaitsForSessionsThatDoNotComeBack() {
        int waits = 0;
        gathering.count();
        for (int round = 0; round < 1000; round++) {
            long wait = gathering.nanosToWait(now);
            waits += wait > 0 ? 1 : 0;
            now += wait;
            sync(1);
        }
        assertThat(waits).isBetween(1, 20);
    }

    @Test
    void aPatientOneWaitsWhileCommitsKeepComingButNotForEver() {
        gathering = Gathering.patient();
        sync(100);
        sync(1);
        long start = now;
        do {
            now += SYNC / 2;
            gathering.count();
        } while (gathering.nanosToWait(now) > 0);

        assertThat(now - start).isEqualTo(5 * SYNC);
    }

    private void sync(int arrivingMeanwhile) {
        gathering.onSyncStart(now);
        for (int count = 0; count < arrivingMeanwhile; count++) {
            gathering.count();
        }
        now += SYNC;
        gathering.onSyncEnd(now, SYNC);
    }
}
