package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Body;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.providers.Factories;
import io.parley.benchmarks.providers.Sandbox;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Consumers wait in {@code receive}, each on a connection and an empty queue of its own. */
public final class Waiting {
    private static final String QUEUE = "awaited";

    private Waiting() {}

    /** Returns the share of a core that the broker uses over this time, after half as long to settle. */
    public static double cost(Factories factories, Sandbox broker, int consumers, Duration time) throws Exception {
        List<String> queues =
                IntStream.range(0, consumers).mapToObj(index -> QUEUE + index).toList();
        double[] share = new double[1];
        try (Clients clients = new Clients(factories.usual())) {
            List<MessageConsumer> waiting = new ArrayList<>();
            for (String queue : queues) {
                waiting.add(clients.open(Session.AUTO_ACKNOWLEDGE).consumer(queue));
            }
            clients.start();
            Parallel.run(consumers + 1, index -> {
                if (index < consumers) {
                    Client.expect(Client.read(waiting.get(index).receive()), index);
                } else {
                    share[0] = watch(broker, time);
                    // A message for each shows that they were all still waiting.
                    Backlog.load(factories.usual(), queues, 0, consumers, Body.USUAL, Client::message);
                }
            });
        }
        return share[0];
    }

    private static double watch(Sandbox broker, Duration time) throws InterruptedException {
        Thread.sleep(time.toMillis() / 2);
        Duration before = broker.cpuTime();
        long startNanos = System.nanoTime();
        Thread.sleep(time.toMillis());
        return (double) broker.cpuTime().minus(before).toNanos() / (System.nanoTime() - startNanos);
    }
}
