package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Receiver;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * Listeners with disjoint selectors share one queue's persistent backlog, and commit every message.
 *
 * @param unwantedShare the part of the backlog, at its front, that no selector matches
 */
public record Selectors(double unwantedShare) implements Workload {
    private static final String QUEUE = "selected";

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        int unwanted = (int) (operations * unwantedShare);
        int each = Math.max(1, (operations - unwanted) / sessions);
        Backlog.load(factory, QUEUE, 0, unwanted, (client, number) -> inLane(client.message(number), -1));
        Backlog.load(
                factory,
                QUEUE,
                0,
                each * sessions,
                (client, number) -> inLane(client.message(number), number % sessions));
        double rate;
        try (Clients clients = new Clients(factory)) {
            List<Session> lanes = new ArrayList<>();
            for (int lane = 0; lane < sessions; lane++) {
                lanes.add(clients.open(Session.SESSION_TRANSACTED).session());
            }
            // A provider may search the backlog as soon as a consumer is made.
            long startNanos = System.nanoTime();
            for (int lane = 0; lane < sessions; lane++) {
                Session session = lanes.get(lane);
                clients.listen(
                        session.createConsumer(session.createQueue(QUEUE), "lane = " + lane),
                        new Receiver(lane, sessions, each, (message, number) -> session.commit()));
            }
            clients.start();
            rate = clients.rate(each * sessions, startNanos);
        }
        Backlog.drain(factory, QUEUE, unwanted, 1);
        return rate;
    }

    private static Message inLane(Message message, int lane) throws JMSException {
        message.setIntProperty("lane", lane);
        return message;
    }
}
