package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.MessageConsumer;

/** One consumer works off a persistent backlog, with this many messages in a transaction. */
public record Receives(int batch) implements Workload {
    private static final String QUEUE = "received";

    @Override
    public int fewestOperations(int sessions) {
        return 10 * batch;
    }

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        Backlog.load(factories.usual(), QUEUE, 0, operations, Client::message);
        double rate;
        try (Client client = Client.open(factories.polling())) {
            client.connection().start();
            // A provider may fetch ahead as soon as the consumer is made.
            long startNanos = System.nanoTime();
            MessageConsumer consumer = client.consumer(QUEUE);
            for (int number = 0; number < operations; number++) {
                Client.expect(Client.read(Client.next(consumer)), number);
                if ((number + 1) % batch == 0 || number + 1 == operations) {
                    client.settle();
                }
            }
            rate = operations * 1e9 / (System.nanoTime() - startNanos);
        }
        Backlog.expectEmpty(factories.usual(), QUEUE);
        return rate;
    }
}
