package io.parley.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The results, in Markdown: each provider's rate, and how many times faster the first is than each other one. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    Table(List<String> providers) {
        List<String> header = new ArrayList<>(List.of("workload", "sessions"));
        header.addAll(providers);
        providers.stream().skip(1).forEach(other -> header.add(providers.get(0) + " / " + other));
        rows.add(header);
    }

    /** Adds a row from the best series of each provider. */
    void add(Workload workload, int sessions, List<Series> best) {
        List<String> row = new ArrayList<>(List.of(workload.name(), Integer.toString(sessions)));
        for (Series series : best) {
            Series.Broker broker = series.broker();
            String setUp = broker.provider().setUps().size() > 1 ? " (" + broker.setUp() + ")" : "";
            row.add(String.format(Locale.ROOT, "%,.0f/s%s", series.median(), setUp));
        }
        for (Series other : best.subList(1, best.size())) {
            row.add(String.format(Locale.ROOT, "%.2f", best.get(0).median() / other.median()));
        }
        rows.add(row);
    }

    @Override
    public String toString() {
        List<Integer> widths = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toList();
        List<List<String>> lines = new ArrayList<>(rows);
        lines.add(1, widths.stream().map("-"::repeat).toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < line.size(); column++) {
                String cell = line.get(column);
                text.append("| ")
                        .append(" ".repeat(widths.get(column) - cell.length()))
                        .append(cell)
                        .append(' ');
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
