package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Session;

/** Connects, makes a session, a producer and a consumer, starts, and closes. */
public final class ConnectionSetUp implements Workload {
    private static final String QUEUE = "visited";
    private static final int PROBES = 10;

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        int each = operations / sessions;
        long startNanos = System.nanoTime();
        Parallel.run(sessions, index -> {
            for (int i = 0; i < each; i++) {
                try (Client client = Client.open(factory, Session.AUTO_ACKNOWLEDGE)) {
                    client.producer(QUEUE);
                    client.consumer(QUEUE);
                    client.connection().start();
                }
            }
        });
        double rate = each * sessions * 1e9 / (System.nanoTime() - startNanos);
        // A consumer that outlived its connection would take some of these.
        Backlog.load(factory, QUEUE, 0, PROBES, Client::message);
        Backlog.drain(factory, QUEUE, PROBES, 1);
        return rate;
    }
}
