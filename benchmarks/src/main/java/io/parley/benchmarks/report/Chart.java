package io.parley.benchmarks.report;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Parley's ratio to the best peer in each row, as an SVG. It brings its own background, so it suits any page. */
public final class Chart {
    private static final int WIDTH = 860;
    private static final int LEFT = 330;
    private static final int RIGHT = 770;
    private static final int TOP = 72;
    private static final int ROW = 28;

    /** A longer bar is cut here, so that it does not flatten the others. */
    private static final int MOST = 8;

    private static final String STYLE = """
            <style>
            text { font: 13px system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
            .heading { font-size: 16px; font-weight: 600 } .value { font-weight: 600 } .faint { fill: #59636e }
            .page { fill: #ffffff } .met { fill: #2f7ed8 } .short { fill: #e08a1e }
            .grid { stroke: #d8dee4 } .par { stroke: #59636e; stroke-dasharray: 4 3 }
            .goal { stroke: #1f2328; stroke-width: 2.5 }
            @media (prefers-color-scheme: dark) {
              text { fill: #e6edf3 } .faint { fill: #9198a1 } .page { fill: #0d1117 }
              .grid { stroke: #30363d } .par { stroke: #9198a1 } .goal { stroke: #e6edf3 }
            }
            </style>
            """;

    private final StringBuilder svg = new StringBuilder();
    private final int scale;

    private Chart(List<Result> results) {
        double largest = results.stream()
                .mapToDouble(result -> Math.max(result.goal(), result.ratio().orElse(0.0)))
                .max()
                .orElse(1);
        scale = (int) Math.min(MOST, Math.max(2, Math.ceil(largest)));
    }

    public static String of(List<Result> results) {
        return new Chart(results).draw(results);
    }

    private String draw(List<Result> results) {
        String heading = "Parley's rate, as a multiple of the best peer's";
        int bottom = TOP + ROW * results.size();
        int height = bottom + 36;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' role='img'>",
                WIDTH, height, WIDTH, height);
        add("<title>%s</title>", heading);
        svg.append(STYLE);
        add("<rect class='page' width='%d' height='%d' rx='6'/>", WIDTH, height);
        text("heading", 20, 30, "start", heading);
        legend();
        for (int times = 0; times <= scale; times++) {
            line("grid", x(times), TOP, bottom);
            text("faint", x(times), bottom + 18, "middle", times + "x");
        }
        for (int index = 0; index < results.size(); index++) {
            row(results.get(index), TOP + ROW * index + ROW / 2);
        }
        line("par", x(1), TOP, bottom);
        return svg.append("</svg>\n").toString();
    }

    private void legend() {
        bar("met", 20, 14, 51);
        text("faint", 40, 56, "start", "meets its goal");
        bar("short", 150, 14, 51);
        text("faint", 170, 56, "start", "short of it");
        line("goal", 262, 41, 61);
        text("faint", 272, 56, "start", "goal");
        line("par", 324, 41, 61);
        text("faint", 334, 56, "start", "the best peer");
    }

    private void row(Result result, int middle) {
        text("work", LEFT - 12, middle + 4, "end", result.title());
        Optional<Double> ratio = result.ratio();
        if (ratio.isEmpty()) {
            text(
                    "faint",
                    x(1) + 8,
                    middle + 4,
                    "start",
                    result.parleyFailed() ? "Parley did not finish" : "no peer to compare");
            return;
        }
        if (result.hasGoal()) {
            bar(ratio.get() >= result.goal() ? "met" : "short", LEFT, x(ratio.get()) - LEFT, middle);
            line("goal", x(result.goal()), middle - 11, middle + 11);
        } else {
            bar("faint", LEFT, x(ratio.get()) - LEFT, middle);
        }
        if (ratio.get() > scale) {
            text("faint", RIGHT + 3, middle + 4, "start", "»");
        }
        text("value", WIDTH - 20, middle + 4, "end", Figures.ratio(ratio.get()));
    }

    private int x(double ratio) {
        return LEFT + (int) Math.round((RIGHT - LEFT) * Math.min(ratio, scale) / scale);
    }

    private void bar(String style, int x, int width, int middle) {
        add("<rect class='%s' x='%d' y='%d' width='%d' height='14' rx='2'/>", style, x, middle - 7, width);
    }

    private void line(String style, int x, int from, int to) {
        add("<line class='%s' x1='%d' x2='%d' y1='%d' y2='%d'/>", style, x, x, from, to);
    }

    private void text(String style, int x, int y, String anchor, String words) {
        String escaped = words.replace("&", "&amp;").replace("<", "&lt;");
        add("<text class='%s' x='%d' y='%d' text-anchor='%s'>%s</text>", style, x, y, anchor, escaped);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
