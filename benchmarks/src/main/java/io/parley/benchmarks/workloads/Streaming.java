package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Receiver;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * One producer sends while listeners receive, timed from the first send to the last delivery. An operation is a message
 * sent, however many non-durable subscribers get it. With a queue, each session has its own and gets a share.
 *
 * @param persistent whether to send persistent messages in transactions of 100, or non-persistent ones in none
 */
public record Streaming(String name, boolean topic, boolean persistent) implements Workload {
    private static final int BATCH = 100;

    @Override
    public int fewestOperations(int sessions) {
        return Math.max(2 * BATCH, sessions);
    }

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        int destinations = topic ? 1 : sessions;
        int each = operations / destinations;
        try (Clients clients = new Clients(factory)) {
            Client sender = clients.open(persistent ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
            for (int i = 0; i < sessions; i++) {
                Session session = clients.open(Session.AUTO_ACKNOWLEDGE).session();
                int share = i % destinations;
                clients.listen(
                        session.createConsumer(destination(session, share)),
                        new Receiver(share, destinations, each, (message, number) -> {}));
            }
            List<MessageProducer> producers = new ArrayList<>();
            for (int share = 0; share < destinations; share++) {
                MessageProducer producer = sender.session().createProducer(destination(sender.session(), share));
                producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
                producers.add(producer);
            }
            clients.start();
            long startNanos = System.nanoTime();
            for (int number = 0; number < each * destinations; number++) {
                producers.get(number % destinations).send(sender.message(number));
                if ((number + 1) % BATCH == 0) {
                    sender.settle();
                }
            }
            sender.settle();
            return clients.rate(each * destinations, startNanos);
        }
    }

    private Destination destination(Session session, int share) throws JMSException {
        return topic ? session.createTopic(name) : session.createQueue(name + share);
    }
}
