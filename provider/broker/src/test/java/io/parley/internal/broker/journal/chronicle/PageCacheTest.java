package io.parley.internal.broker.journal.chronicle;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.broker.journal.format.JournalDirectory;
import io.parley.internal.broker.journal.format.JournalPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A sync writes whole pages of the kernel's cache, and those that the kernel reads ahead can be very large. */
@EnabledOnOs(OS.LINUX)
class PageCacheTest {
    private static final int COMMIT_BYTES = 8 << 10;

    /** Segments start small, and this one has at least 16 MiB. */
    private static final int FIRST_LARGE_SEGMENT = 3;

    @TempDir
    Path directory;

    @Test
    void smallCommitsWriteLittleAfterTheZeroedPagesWereDropped() throws Exception {
        try (ChronicleJournal journal = ChronicleJournal.open(directory, ChronicleJournal.DEFAULT_SEGMENT_BYTES)) {
            while (JournalPosition.segment(journal.end()) < FIRST_LARGE_SEGMENT) {
                commit(journal, 1, 256 << 10);
            }
            dropFromCache(new JournalDirectory(directory).file(FIRST_LARGE_SEGMENT));
            // These outrun the pages that the journal loads, so the kernel begins to read ahead.
            commit(journal, 4, 1 << 20);
            commit(journal, 600, COMMIT_BYTES);

            long before = bytesWrittenByThisThread();
            commit(journal, 200, COMMIT_BYTES);

            assertThat((bytesWrittenByThisThread() - before) / 200).isLessThan(8 * COMMIT_BYTES);
        }
    }

    private static void commit(ChronicleJournal journal, int times, int bytes) {
        for (int count = 0; count < times; count++) {
            journal.appendRecord(ByteBuffer.allocate(bytes));
            journal.flush();
            journal.sync();
        }
    }

    private static void dropFromCache(Path file) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0")
                        .start()
                        .waitFor())
                .isZero();
    }

    private static long bytesWrittenByThisThread() throws IOException {
        return Files.readAllLines(Path.of("/proc/thread-self/io")).stream()
                .filter(line -> line.startsWith("write_bytes: "))
                .mapToLong(line -> Long.parseLong(line.substring("write_bytes: ".length())))
                .findFirst()
                .orElseThrow();
    }
}
