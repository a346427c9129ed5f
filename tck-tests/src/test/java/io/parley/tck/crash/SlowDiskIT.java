package io.parley.tck.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A kill leaves the page cache whole, so only a slow sync can show that the broker waits for the disk. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class SlowDiskIT {
    private static final Duration SYNC = Duration.ofMillis(20);

    @TempDir
    Path directory;

    private Path counter;
    private Map<String, String> slowDisk;

    @BeforeEach
    void buildTheShim() throws Exception {
        String shim = directory.resolve("slow-sync.so").toString();
        Child.run(
                new ProcessBuilder("gcc", "-O2", "-shared", "-fPIC", "-o", shim, "src/test/c/slow-sync.c", "-ldl"), 0);
        counter = directory.resolve("syncs");
        slowDisk = Map.of(
                "LD_PRELOAD",
                shim,
                "SYNC_MICROS",
                Long.toString(SYNC.toNanos() / 1000),
                "SYNC_COUNTER",
                counter.toString());
    }

    @Test
    void overTcpNothingIsSeenBeforeItsSyncAndSessionsShareSyncs() throws Exception {
        try (BrokerProcess broker = new BrokerProcess(directory.resolve("data"), slowDisk)) {
            check(Child.program(List.of(), SyncProbe.class, broker.url(), counter.toString()));
        }
    }

    @Test
    void embeddedNothingIsSeenBeforeItsSyncAndSessionsShareSyncs() throws Exception {
        ProcessBuilder probe = Child.program(
                Child.BROKER_FLAGS,
                SyncProbe.class,
                "parley:embedded:" + directory.resolve("data"),
                counter.toString());
        probe.environment().putAll(slowDisk);
        check(probe);
    }

    private static void check(ProcessBuilder probe) throws Exception {
        Properties results = new Properties();
        results.load(new StringReader(Child.run(probe, 0)));
        System.out.println(new TreeMap<>(results));
        for (String write : List.of("send", "commit", "state")) {
            for (String name : List.of(write + ".returned", write + ".seen")) {
                assertThat(Duration.ofNanos(number(results, name))).as(name).isGreaterThanOrEqualTo(SYNC);
            }
        }
        assertThat(number(results, "alone.syncs")).isGreaterThanOrEqualTo(SyncProbe.COMMITS_EACH);
        assertThat(number(results, "together.syncs")).isLessThan(SyncProbe.SESSIONS * SyncProbe.COMMITS_EACH / 4);
    }

    private static long number(Properties results, String name) {
        return Long.parseLong(results.getProperty(name));
    }
}
