package io.parley.benchmarks.studies;

import io.parley.benchmarks.harness.Contender;
import io.parley.benchmarks.harness.Contest;
import io.parley.benchmarks.harness.Row;
import io.parley.benchmarks.harness.Settings;
import io.parley.benchmarks.report.Figures;
import io.parley.benchmarks.report.Markdown;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the processor time that a broker uses while there is nothing to do. */
@Command(
        name = "idle",
        description = "Reports the share of a core that each broker uses while consumers wait on empty queues.",
        showDefaultValues = true,
        sortOptions = false)
public final class IdleCost implements Callable<Integer> {
    @Option(names = "--consumers", description = "How many wait, each on its own connection.")
    int consumers = 100;

    @Option(
            names = "--idle-seconds",
            description = "How long a broker is watched. The system counts in steps of 10 ms.")
    int idleSeconds = 20;

    @Mixin
    Settings settings = new Settings();

    @Override
    public Integer call() throws Exception {
        settings.require(consumers > 0 && idleSeconds > 0, "--consumers and --idle-seconds must be positive");
        Markdown table = new Markdown(List.of("With " + consumers + " waiting consumers", "Share of a core"));
        try (Contest contest = new Contest(settings, Row.Venue.USUAL)) {
            for (Contender contender : contest.brokers()) {
                try (contender) {
                    double share = contender.idleCost(consumers, Duration.ofSeconds(idleSeconds));
                    table.add(List.of(contender.toString(), Figures.decimal(100 * share) + "%"));
                }
            }
        }
        System.out.println(table + "\nThe goal is under 1%.");
        return CommandLine.ExitCode.OK;
    }
}
