package io.parley.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.benchmarks.harness.Row;
import io.parley.benchmarks.harness.Suite;
import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Link;
import io.parley.benchmarks.providers.Sandbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;

class BenchmarksTest {
    @TempDir
    Path directory;

    @Test
    void measuresARowAndLeavesOnlyTheChart() throws IOException {
        Path chart = directory.resolve("chart.svg");
        List<String> arguments = new ArrayList<>(List.of("--directory=" + directory, "--chart=" + chart));
        arguments.addAll(
                List.of("--rows=send-1", "--providers=parley", "--runs=1", "--warm-up=0", "--most-operations=100"));

        assertThat(Benchmarks.commandLine().execute(arguments.toArray(String[]::new)))
                .isZero();

        assertThat(directory.toFile().list()).containsExactly("chart.svg");
        assertThat(Files.readString(chart)).contains("Single sends, 1 producer");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"TCP", "CLUSTER"})
    void measuresTheFloorWithRequestsAndRepliesOfAnySize(Link link) throws Exception {
        try (Sandbox sandbox = new Sandbox(directory, List.of(), Map.of())) {
            Floor floor = new Floor(link, sandbox);

            assertThat(List.of(
                            Floor.Work.commits(8, 2),
                            Floor.Work.sends(2, 100),
                            Floor.Work.receives(1, 100),
                            Floor.Work.bodies(2, 1 << 20)))
                    .allSatisfy(work -> assertThat(floor.run(work, 20)).isPositive());
        }
    }

    @Test
    @Tag("slow")
    void measuresFeaturesInBothApplications() {
        assertThat(Benchmarks.commandLine()
                        .execute(
                                "features",
                                "--directory=" + directory,
                                "--features=database,tracing",
                                "--runs=1",
                                "--warm-up-runs=0"))
                .isZero();

        assertThat(directory).isEmptyDirectory();
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--rows=loop-9,loop-64",
        "--providers=other,artemis",
        "--skip-set-ups=defaults,none for parley",
        "--runs=0,positive"
    })
    void refusesABadOption(String option, String complaint) {
        StringWriter errors = new StringWriter();
        int status = Benchmarks.commandLine()
                .setErr(new PrintWriter(errors))
                .execute(option, "--chart=" + directory.resolve("chart.svg"));
        assertThat(status).isEqualTo(CommandLine.ExitCode.USAGE);
        assertThat(errors.toString().lines().findFirst().orElseThrow()).contains(complaint);
    }

    @Test
    void givesEachRowItsOwnName() {
        assertThat(Suite.allRows().map(Row::name)).doesNotHaveDuplicates();
    }
}
