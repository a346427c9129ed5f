package io.parley.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Prints a Markdown row at a time: each provider's rate, and how many times faster the first is than each other. */
final class Table {
    private static final int CELL_WIDTH = 22;

    private final int nameWidth;

    /** Prints the header. */
    Table(List<String> providers, List<Workload> workloads) {
        nameWidth = workloads.stream()
                .mapToInt(workload -> workload.name().length())
                .max()
                .orElseThrow();
        List<String> header = new ArrayList<>(providers);
        providers.stream().skip(1).forEach(other -> header.add(providers.get(0) + " / " + other));
        print("workload", "sessions", header);
        print("---", "---:", Collections.nCopies(header.size(), "---:"));
    }

    /** Prints a row from the best series of each provider. */
    void add(Workload workload, int sessions, List<Optional<Series>> best) {
        List<String> row = new ArrayList<>();
        for (Optional<Series> series : best) {
            row.add(series.map(Table::rate).orElse(""));
        }
        for (Optional<Series> other : best.subList(1, best.size())) {
            row.add(best.get(0)
                    .flatMap(first -> other.map(second -> ratio(first, second)))
                    .orElse(""));
        }
        print(workload.name(), Integer.toString(sessions), row);
    }

    private static String rate(Series series) {
        Series.Broker broker = series.broker();
        String setUp = broker.provider().setUps().size() > 1 ? " (" + broker.setUp() + ")" : "";
        return String.format(Locale.ROOT, "%,.0f/s%s", series.median(), setUp);
    }

    private static String ratio(Series first, Series second) {
        return String.format(Locale.ROOT, "%.2f", first.median() / second.median());
    }

    private void print(String name, String sessions, List<String> cells) {
        StringBuilder line = new StringBuilder(("| %-" + nameWidth + "s | %8s |").formatted(name, sessions));
        cells.forEach(cell -> line.append((" %" + CELL_WIDTH + "s |").formatted(cell)));
        System.out.println(line);
    }
}
