package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.List;

/** The runs of one row on one broker. Each is sized from the rate of the one before, to last about as long as asked. */
final class Series {
    /** A running broker. */
    record Broker(Provider provider, String setUp, Provider.Factories factories) {}

    private static final int FEWEST_OPERATIONS_A_SESSION = 50;
    private static final int MOST_OPERATIONS = 300_000;

    private final Broker broker;
    private final Workload workload;
    private final int sessions;
    private final List<Double> rates = new ArrayList<>();
    private double lastRate;

    Series(Broker broker, Workload workload, int sessions) {
        this.broker = broker;
        this.workload = workload;
        this.sessions = sessions;
    }

    Broker broker() {
        return broker;
    }

    void warmUp(double seconds) throws Exception {
        // The first run is tiny, and only finds the size of the next.
        run(operationsFor(0));
        double left = seconds;
        do {
            int operations = operationsFor(Math.min(left, seconds / 2));
            left -= operations / run(operations);
        } while (left > seconds / 4);
    }

    void measure(double seconds) throws Exception {
        rates.add(run(operationsFor(seconds)));
    }

    double median() {
        List<Double> sorted = rates.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private int operationsFor(double seconds) {
        return (int) Math.max(FEWEST_OPERATIONS_A_SESSION * sessions, Math.min(MOST_OPERATIONS, lastRate * seconds));
    }

    private double run(int operations) throws Exception {
        ConnectionFactory factory = workload.waitsForAcknowledgements()
                ? broker.factories().waiting()
                : broker.factories().usual();
        try {
            lastRate = workload.run(factory, sessions, operations);
            return lastRate;
        } catch (Exception e) {
            throw new IllegalStateException("A run failed: " + this, e);
        }
    }

    @Override
    public String toString() {
        return "%s, %d sessions, %s (%s): %s"
                .formatted(
                        workload.name(),
                        sessions,
                        broker.provider().name(),
                        broker.setUp(),
                        rates.stream().map(Math::round).toList());
    }
}
