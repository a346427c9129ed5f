package io.parley.benchmarks.report;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** How the reports spell numbers. */
public final class Figures {
    private Figures() {}

    public static String rate(double perSecond) {
        return String.format(Locale.ROOT, perSecond < 100 ? "%.1f" : "%,.0f", perSecond);
    }

    /** Rounds down, so that a ratio just short of its goal never reads as the goal. */
    static String ratio(double ratio) {
        return BigDecimal.valueOf(ratio).setScale(2, RoundingMode.DOWN) + "x";
    }

    static String goal(double ratio) {
        return BigDecimal.valueOf(ratio).stripTrailingZeros().toPlainString() + "x";
    }

    public static String decimal(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}
