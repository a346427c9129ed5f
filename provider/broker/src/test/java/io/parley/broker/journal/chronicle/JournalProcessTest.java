package io.parley.broker.journal.chronicle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.JournalException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only shows between real processes, or in a JVM that has not loaded Chronicle yet. */
class JournalProcessTest {
    private static final String OPENS = "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED";
    private static final String EXPORTS = "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED";
    private static final long SEED = 3;

    @TempDir
    Path root;

    static final class Child {
        public static void main(String[] arguments) throws IOException {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            History history = new History(SEED);
            try (Journal journal = Disk.open(Path.of("data"))) {
                history.batches(journal, 50, 4000);
                journal.sync();
                if (arguments[0].equals("wait")) {
                    journal.appendPayload(new byte[100]);
                    System.out.println("synced");
                    System.in.read();
                }
            } catch (JournalException e) {
                System.out.println(e.getMessage());
                return;
            }
            Set<Thread> started = Thread.getAllStackTraces().keySet();
            started.removeAll(before);
            System.out.println("threads " + started + ", stray " + System.getProperty("stray"));
        }
    }

    private Path data() {
        return root.resolve("data");
    }

    private Process start(String mode, String... flags) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(flags));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName(), mode));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        return builder.directory(root.toFile()).redirectErrorStream(true).start();
    }

    private String run(String... flags) throws IOException {
        return new String(start("close", flags).getInputStream().readAllBytes(), UTF_8).strip();
    }

    @Test
    void aRunPrintsNothingLeavesNoThreadAndIgnoresAStrayPropertiesFile() throws IOException {
        Files.writeString(root.resolve("system.properties"), "stray=loaded");
        assertThat(run(OPENS, EXPORTS)).isEqualTo("threads [], stray null");
    }

    @Test
    void eitherMissingFlagFailsBeforeTheDirectoryIsTouched() throws IOException {
        assertThat(run(OPENS)).contains(OPENS, EXPORTS);
        assertThat(run(EXPORTS)).contains(OPENS, EXPORTS);
        assertThat(data()).doesNotExist();
    }

    @Test
    void windowsIsRefused() throws IOException {
        assertThat(run(OPENS, EXPORTS, "-Dos.name=Windows 11")).contains("does not run on Windows");
        assertThat(data()).doesNotExist();
    }

    @Test
    void aSecondOpenerIsRefusedAndTheLockOutlivesItsAttempt() throws IOException {
        Journal first = Disk.open(data());
        try (first) {
            Path alias = Files.createSymbolicLink(root.resolve("alias"), data());
            for (Path path : List.of(data(), alias)) {
                assertThatThrownBy(() -> Disk.open(path))
                        .isInstanceOf(JournalException.class)
                        .hasMessageContaining("in use by a broker in this process");
            }
            assertThat(run(OPENS, EXPORTS)).contains("in use by a broker in another process");
        }
        assertThat(run(OPENS, EXPORTS)).startsWith("threads");
    }

    @Test
    void afterAKillTheLastSyncedBatchIsKeptAndDamageToItIsReported() throws Exception {
        Process child = start("wait", OPENS, EXPORTS);
        try (BufferedReader output = child.inputReader(UTF_8)) {
            assertThat(output.readLine()).isEqualTo("synced");
            assertThatThrownBy(() -> Disk.open(data())).hasMessageContaining("another process");
        } finally {
            child.toHandle().destroyForcibly();
            child.waitFor();
        }
        History history = new History(SEED);
        try (Journal twin = Disk.open(root.resolve("twin"))) {
            history.batches(twin, 50, 4000);
        }
        long end = history.batchEnds.get(49);
        Path file = new Layout(data()).file(Position.segment(end));

        Disk.flip(file, Position.offset(end) - 1, 0);
        assertThatThrownBy(() -> Disk.open(data())).hasMessageContaining(file + " is damaged");

        Disk.flip(file, Position.offset(end) - 1, 0);
        try (Journal journal = Disk.open(data())) {
            history.assertHeldBy(journal);
        }
    }

    @Test
    void theAnalyticsJarIsAbsent() {
        assertThat(ClassLoader.getSystemResource("net/openhft/chronicle/analytics/Analytics.class"))
                .isNull();
    }
}
