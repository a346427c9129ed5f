package io.parley.broker.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.chronicle.ChronicleJournal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupCommitTest {

    @Test
    void closingWaitsForTheSyncThatIsUnderWay(@TempDir Path directory) {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        try (Journal journal = ChronicleJournal.open(directory, 1 << 20)) {
            journal.replay(part -> {}, record -> {});
            journal.appendPayload(new byte[100]);
            GroupCommit commits = new GroupCommit(journal, Runnable::run, failures::add);

            // A disk is taken to be slow until it has been timed, so the first sync is in the background.
            commits.advance(journal.end());
            commits.close();

            assertThat(commits.durablePosition()).isGreaterThanOrEqualTo(journal.end());
            assertThat(failures).isEmpty();
        }
    }
}
