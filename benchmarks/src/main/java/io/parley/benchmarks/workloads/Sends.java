package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * Producers send persistent messages to one queue that nobody reads meanwhile.
 *
 * @param batch the messages in a transaction. With 1 there is no transaction, and each send waits for the disk.
 */
public record Sends(int batch) implements Workload {
    private static final String QUEUE = "sent";

    @Override
    public int fewestOperations(int sessions) {
        return sessions * Math.max(50, 5 * batch);
    }

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        int each = operations / sessions;
        double rate;
        try (Clients clients = new Clients(factories.usual())) {
            List<Client> senders = new ArrayList<>();
            List<MessageProducer> producers = new ArrayList<>();
            for (int i = 0; i < sessions; i++) {
                senders.add(clients.open(batch == 1 ? Session.AUTO_ACKNOWLEDGE : Session.SESSION_TRANSACTED));
                producers.add(senders.get(i).producer(QUEUE));
            }
            long startNanos = System.nanoTime();
            Parallel.run(sessions, index -> {
                Client sender = senders.get(index);
                for (int sent = 1; sent <= each; sent++) {
                    producers.get(index).send(sender.message((sent - 1) * sessions + index));
                    if (sent % batch == 0 || sent == each) {
                        sender.settle();
                    }
                }
            });
            rate = clients.rate(each * sessions, startNanos);
        }
        // To the check, each producer's messages are a group.
        Backlog.drain(factories.usual(), QUEUE, each * sessions, sessions);
        return rate;
    }
}
