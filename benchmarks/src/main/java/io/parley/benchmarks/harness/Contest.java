package io.parley.benchmarks.harness;

import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Provider;
import io.parley.benchmarks.report.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The contenders of one venue, which measure rows in turns, so that a noisy spell hits them alike. */
public final class Contest implements AutoCloseable {
    /** How long new processes took to pass their first message, and their operations a second after that. */
    public record ColdStart(double seconds, double rate) {}

    private final Settings settings;
    private final List<Contender> contenders = new ArrayList<>();

    public Contest(Settings settings, Row.Venue venue) {
        settings.check();
        this.settings = settings;
        for (Provider provider : settings.providers(venue.link())) {
            for (String setUp : settings.setUps(provider)) {
                contenders.add(new Contender(provider.name(), setUp, venue, settings));
            }
        }
        if (settings.providers.contains(Floor.NAME)) {
            contenders.add(new Contender(Floor.NAME, "", venue, settings));
        }
        // A hook also cleans up after Ctrl-C.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The contenders that are brokers. */
    public List<Contender> brokers() {
        return contenders.stream().filter(contender -> !contender.isFloor()).toList();
    }

    public Result measure(Row asked) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        Row row = asked.once(Math.min(asked.size(), settings.mostOperations));
        List<Series> all = contenders.stream()
                .filter(contender -> takesPart(contender, row))
                .map(contender -> new Series(contender, row, settings))
                .toList();
        for (Series series : all) {
            series.warmUp();
        }
        for (int run = 0; run < (row.size() > 0 ? 1 : settings.runs); run++) {
            for (Series series : all) {
                series.measure();
            }
            if (run == 0 && row.size() == 0 && settings.runs > 1) {
                // A peer that has a goal of its own needs a figure, however fast the others are.
                all.stream()
                        .collect(Collectors.groupingBy(
                                series -> row.peerGoals().containsKey(series.provider()) ? series.provider() : ""))
                        .values()
                        .forEach(Series::dropLaggards);
            }
        }
        all.forEach(System.err::println);
        System.err.println(row.name() + " took "
                + Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() + " s");
        return new Result(
                row.fullTitle(),
                row.goal(),
                row.size() > 0,
                all.stream().map(Series::score).toList());
    }

    /** Starts new processes, runs the row on them for that long, and ends them. */
    public ColdStart coldStart(Contender contender, Row row, double seconds)
            throws IOException, InterruptedException, RunFailed {
        try (contender) {
            double firstMessage = contender.secondsToFirstMessage();
            return new ColdStart(firstMessage, new Series(contender, row, settings).warmUpOn(row, seconds));
        }
    }

    private boolean takesPart(Contender contender, Row row) {
        if (contender.isFloor()) {
            return row.floorWork() != null;
        }
        Provider provider = Provider.named(contender.provider());
        return row.workload().suits(provider)
                && (row.size() == 0
                        || contender.setUp().equals(settings.setUps(provider).get(0)));
    }

    @Override
    public void close() {
        contenders.forEach(Contender::close);
    }
}
