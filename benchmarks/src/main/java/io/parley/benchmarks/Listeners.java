package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Session;
import java.util.List;

/** Each session's listener works off a persistent backlog of its own. A transacted one commits every message. */
record Listeners(String name, int sessionMode, boolean waitsForAcknowledgements) implements Workload {
    /** Parley always waits for an automatic acknowledgement, so in the last of these it does more than its peer. */
    static final List<Listeners> ALL = List.of(
            new Listeners("listener-transacted", Session.SESSION_TRANSACTED, false),
            new Listeners("listener-dups-ok", Session.DUPS_OK_ACKNOWLEDGE, false),
            new Listeners("listener-auto", Session.AUTO_ACKNOWLEDGE, true),
            new Listeners("listener-auto-peer-not-waiting", Session.AUTO_ACKNOWLEDGE, false));

    @Override
    public double run(ConnectionFactory factory, int sessions, int operations) throws Exception {
        int each = operations / sessions;
        double rate;
        try (Clients clients = new Clients(factory)) {
            for (int i = 0; i < sessions; i++) {
                Backlog.load(factory, name + i, 0, each, Client::message);
            }
            for (int i = 0; i < sessions; i++) {
                Client client = clients.open(sessionMode);
                clients.listen(
                        client.consumer(name + i), new Receiver(0, 1, each, (message, number) -> client.settle()));
            }
            long startNanos = System.nanoTime();
            clients.start();
            rate = clients.rate(each * sessions, startNanos);
        }
        for (int i = 0; i < sessions; i++) {
            Backlog.expectEmpty(factory, name + i);
        }
        return rate;
    }
}
