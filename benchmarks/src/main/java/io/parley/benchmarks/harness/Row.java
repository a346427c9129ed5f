package io.parley.benchmarks.harness;

import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Link;
import io.parley.benchmarks.workloads.Workload;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One line of the table.
 *
 * @param title what the table calls it, with {@code %,d} for the size if that is part of it
 * @param goal the ratio to the best peer that Parley aims for, or 0 if the row is only reported
 * @param peerGoals if there are any, the row is reported against each of these peers, in place of the best
 * @param floorWork what the bare server does in its place, or null if the row has no floor
 * @param size the operations of the only run, where preparing one takes long; or 0 for several runs, sized by time
 */
public record Row(
        String name,
        String title,
        Workload workload,
        int sessions,
        Venue venue,
        double goal,
        Map<String, Double> peerGoals,
        Floor.@Nullable Work floorWork,
        int size) {
    /** Where a row is measured. The rows of one venue share their brokers. */
    public record Venue(Link link, int syncMicros) {
        public static final Venue USUAL = new Venue(Link.TCP, 0);
    }

    static Row of(String name, String title, Workload workload, int sessions) {
        return new Row(name, title, workload, sessions, Venue.USUAL, 1, Map.of(), null, 0);
    }

    Row at(Link link, int syncMicros) {
        return new Row(name, title, workload, sessions, new Venue(link, syncMicros), goal, peerGoals, floorWork, size);
    }

    Row goal(double ratio) {
        return new Row(name, title, workload, sessions, venue, ratio, peerGoals, floorWork, size);
    }

    Row goal(String peer, double ratio) {
        Map<String, Double> goals = new TreeMap<>(peerGoals);
        goals.put(peer, ratio);
        return new Row(name, title, workload, sessions, venue, goal, goals, floorWork, size);
    }

    /** Each operation amounts to so many commits of the usual size. */
    Row floor(int commits) {
        return floor(Floor.Work.commits(sessions, commits));
    }

    Row floor(Floor.Work work) {
        return new Row(name, title, workload, sessions, venue, goal, peerGoals, work, size);
    }

    Row once(int operations) {
        return new Row(name, title, workload, sessions, venue, goal, peerGoals, floorWork, operations);
    }

    String fullTitle() {
        return String.format(Locale.ROOT, title, size);
    }
}
