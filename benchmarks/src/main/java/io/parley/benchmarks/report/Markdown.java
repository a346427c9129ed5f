package io.parley.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A table whose columns line up in a terminal too. The first column is words, and the others are figures. */
public final class Markdown {
    private final List<List<String>> lines = new ArrayList<>();

    public Markdown(List<String> header) {
        lines.add(header);
    }

    public void add(List<String> cells) {
        lines.add(cells);
    }

    @Override
    public String toString() {
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .reduce(3, Math::max))
                .toArray();
        List<List<String>> all = new ArrayList<>(lines);
        all.add(
                1,
                IntStream.range(0, widths.length)
                        .mapToObj(column -> "-".repeat(widths[column] - 1) + (column == 0 ? "-" : ":"))
                        .toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : all) {
            for (int column = 0; column < widths.length; column++) {
                String padding = " ".repeat(widths[column] - line.get(column).length());
                text.append("| ")
                        .append(column == 0 ? line.get(column) + padding : padding + line.get(column))
                        .append(' ');
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
