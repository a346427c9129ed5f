package io.parley.benchmarks.report;

import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Provider;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The scores of one row.
 *
 * @param once whether it had a single run, on one set-up of each provider
 */
public record Result(String title, double goal, boolean once, List<Score> scores) {
    private static final Comparator<Score> MERIT =
            Comparator.comparing(Score::kind).thenComparingDouble(Score::rate);

    public Optional<Score> best(String provider) {
        return scores.stream()
                .filter(score -> score.provider().equals(provider))
                .max(MERIT);
    }

    /** The fastest peer that finished. One that was dropped counts if all the faster ones failed later. */
    public Optional<Score> bestPeer() {
        return scores.stream()
                .filter(score -> !List.of(Parley.NAME, Floor.NAME).contains(score.provider()))
                .max(MERIT)
                .filter(Result::finished);
    }

    /** A result against each of these peers that took part, with its goal. If none did, it is just this one. */
    public List<Result> against(Map<String, Double> peerGoals) {
        List<Result> results = peerGoals.entrySet().stream()
                .filter(peer -> best(peer.getKey()).isPresent())
                .map(peer -> against(peer.getKey(), peer.getValue()))
                .toList();
        return results.isEmpty() ? List.of(this) : results;
    }

    private Result against(String peer, double peerGoal) {
        List<Score> pair = scores.stream()
                .filter(score -> List.of(Parley.NAME, Floor.NAME, peer).contains(score.provider()))
                .toList();
        return new Result(title + ", against " + Provider.named(peer).title(), peerGoal, once, pair);
    }

    public boolean parleyFailed() {
        return best(Parley.NAME).filter(score -> !finished(score)).isPresent();
    }

    boolean hasGoal() {
        return goal > 0;
    }

    /** Parley's rate over the best peer's. */
    Optional<Double> ratio() {
        return bestPeer().flatMap(this::parleyOver);
    }

    Optional<Double> shareOfFloor() {
        return best(Floor.NAME).filter(Result::finished).flatMap(this::parleyOver);
    }

    private Optional<Double> parleyOver(Score other) {
        return best(Parley.NAME).filter(Result::finished).map(parley -> parley.rate() / other.rate());
    }

    private static boolean finished(Score score) {
        return score.kind() != Score.Kind.FAILED;
    }
}
