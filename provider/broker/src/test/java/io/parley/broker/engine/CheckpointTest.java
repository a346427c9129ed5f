package io.parley.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** For a longer run, set the system property parley.seeds. */
class CheckpointTest {
    private static final int STEPS = 900;
    private static final int SEGMENT_BYTES = 200;

    /** Checkpoints here save one thing a step, so that requests keep changing what is still to be saved. */
    @Test
    void aRestartFromACheckpointFindsWhatOneFromEveryRecordFinds() {
        int seeds = Integer.getInteger("parley.seeds", 100);
        int checkpoints = 0;
        for (int seed = 0; seed < seeds; seed++) {
            try {
                checkpoints += run(seed);
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError("Seed " + seed, failure);
            }
        }
        assertThat(checkpoints).isGreaterThan(2 * seeds);
    }

    private static int run(int seed) {
        RandomClients clients = new RandomClients(seed, new MemoryJournal(SEGMENT_BYTES));
        int checked = 0;
        for (int step = 0; step < STEPS; step++) {
            clients.step();
            clients.rig.pass(0);
            MemoryJournal journal = clients.rig.journal;
            if (journal.checkpoints > checked) {
                checked = journal.checkpoints;
                assertThat(RandomEngineTest.drain(clients.rig.restart()))
                        .containsExactlyElementsOf(
                                RandomEngineTest.drain(clients.rig.restartFrom(journal.withoutCheckpoints())));
            }
        }
        clients.disconnect();
        RandomEngineTest.drain(clients.rig);
        return checked;
    }
}
