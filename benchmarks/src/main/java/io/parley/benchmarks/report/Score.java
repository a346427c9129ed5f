package io.parley.benchmarks.report;

import java.util.List;

/**
 * What one set-up of one provider did in a row.
 *
 * @param rate operations a second
 * @param failure why there is no rate, if there is none
 */
public record Score(String provider, String setUp, Kind kind, double rate, String failure) {
    /** How far a score can be trusted, the least first. */
    public enum Kind {
        FAILED,
        /** The rate is that of its only run. */
        DROPPED,
        MEASURED
    }

    public static double median(List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
