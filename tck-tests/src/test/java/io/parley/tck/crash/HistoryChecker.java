package io.parley.tck.crash;

import io.parley.tck.crash.History.Hold;
import io.parley.tck.crash.History.Operation;
import io.parley.tck.crash.History.Outcome;
import io.parley.tck.crash.History.Sent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the broken promises in a history. */
public final class HistoryChecker {
    public enum Kind {
        LOST,
        DUPLICATED,
        ABORTED_YET_SEEN,
        NEVER_SENT,
        REORDERED,
        TORN,
        OVERLAPPING_HOLDERS,
        WRONG_STATE
    }

    public record Anomaly(Kind kind, String detail) {}

    private final History history;
    private final List<Anomaly> anomalies = new ArrayList<>();
    /** By anyone, even in a transaction that then failed. */
    private final Set<String> seen = new HashSet<>();

    private final Set<String> consumed = new HashSet<>();
    /** In the order that they took their locks. */
    private final List<Operation> committed;

    private HistoryChecker(History history) {
        this.history = history;
        history.operations().forEach(operation -> seen.addAll(operation.received()));
        committed = history.operations().stream()
                .filter(this::tookEffect)
                .sorted(Comparator.comparingLong(
                        operation -> operation.hold().map(Hold::from).orElse(Long.MAX_VALUE)))
                .toList();
    }

    public static List<Anomaly> check(History history) {
        HistoryChecker checker = new HistoryChecker(history);
        checker.checkReceives();
        checker.checkSends();
        checker.checkOrder();
        checker.checkGroups();
        return checker.anomalies;
    }

    private boolean tookEffect(Operation operation) {
        return operation.outcome() == Outcome.OK
                || (operation.outcome() == Outcome.UNKNOWN
                        && operation.sent().stream().map(Sent::id).anyMatch(seen::contains));
    }

    private void checkReceives() {
        for (Operation operation : committed) {
            for (String id : operation.received()) {
                reportIf(!consumed.add(id), Kind.DUPLICATED, id);
            }
        }
    }

    private void checkSends() {
        Set<String> unexplained = new HashSet<>(seen);
        for (Operation operation : history.operations()) {
            boolean partlySeen = operation.sent().stream().map(Sent::id).anyMatch(seen::contains);
            for (Sent message : operation.sent()) {
                String id = message.id();
                unexplained.remove(id);
                if (tookEffect(operation)) {
                    reportIf(!consumed.contains(id), partlySeen && !seen.contains(id) ? Kind.TORN : Kind.LOST, id);
                } else {
                    reportIf(seen.contains(id), Kind.ABORTED_YET_SEEN, id);
                }
            }
        }
        unexplained.forEach(id -> anomalies.add(new Anomaly(Kind.NEVER_SENT, id)));
    }

    /** What one actor sends to one group is consumed in that order. */
    private void checkOrder() {
        Map<String, Integer> places = new HashMap<>();
        committed.forEach(operation -> operation.received().forEach(id -> places.putIfAbsent(id, places.size())));
        Map<List<String>, String> latest = new HashMap<>();
        for (Operation operation : history.operations()) {
            for (Sent message : operation.sent()) {
                if (places.containsKey(message.id())) {
                    String earlier = latest.put(List.of(operation.actor(), message.group()), message.id());
                    reportIf(
                            earlier != null && places.get(earlier) > places.get(message.id()),
                            Kind.REORDERED,
                            message.id() + " before " + earlier);
                }
            }
        }
    }

    private void checkGroups() {
        Map<String, Hold> latest = new HashMap<>();
        Map<String, String> states = new HashMap<>();
        for (Operation operation : committed) {
            operation.hold().ifPresent(hold -> {
                Hold earlier = latest.put(hold.group(), hold);
                reportIf(
                        earlier != null && earlier.to() > hold.from(),
                        Kind.OVERLAPPING_HOLDERS,
                        earlier + " and " + hold);
                String replayed = states.getOrDefault(hold.group(), History.NO_STATE);
                compareState(hold.group(), hold.stateRead(), replayed);
                // Going on from what was read reports a fault once, and not at every later step.
                states.put(hold.group(), History.fold(hold.stateRead(), operation.received()));
            });
        }
        Stream.concat(states.keySet().stream(), history.finalStates().keySet().stream())
                .distinct()
                .forEach(group -> compareState(
                        group,
                        history.finalStates().getOrDefault(group, History.NO_STATE),
                        states.getOrDefault(group, History.NO_STATE)));
    }

    private void compareState(String group, String found, String replayed) {
        reportIf(!found.equals(replayed), Kind.WRONG_STATE, group + " has '" + found + "', not '" + replayed + "'");
    }

    private void reportIf(boolean broken, Kind kind, String detail) {
        if (broken) {
            anomalies.add(new Anomaly(kind, detail));
        }
    }
}
