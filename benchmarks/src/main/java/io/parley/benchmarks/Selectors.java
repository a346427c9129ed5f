package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;

/** Listeners with disjoint selectors share one queue's persistent backlog, and commit every message. */
final class Selectors implements Workload {
    private static final String QUEUE = "selected";

    @Override
    public String name() {
        return "selectors-transacted";
    }

    @Override
    public List<Integer> sessionCounts() {
        return List.of(8);
    }

    @Override
    public double run(ConnectionFactory factory, int sessions, int operations) throws Exception {
        int each = operations / sessions;
        Backlog.load(factory, QUEUE, 0, each * sessions, (client, number) -> {
            Message message = client.message(number);
            message.setIntProperty("lane", number % sessions);
            return message;
        });
        double rate;
        try (Clients clients = new Clients(factory)) {
            for (int lane = 0; lane < sessions; lane++) {
                Session session = clients.open(Session.SESSION_TRANSACTED).session();
                clients.listen(
                        session.createConsumer(session.createQueue(QUEUE), "lane = " + lane),
                        new Receiver(lane, sessions, each, (message, number) -> session.commit()));
            }
            long startNanos = System.nanoTime();
            clients.start();
            rate = clients.rate(each * sessions, startNanos);
        }
        Backlog.expectEmpty(factory, QUEUE);
        return rate;
    }
}
