package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Body;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.GroupCheck;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;

/**
 * Sends persistent messages that all fall due at one moment, and then receives them. The time is that of the sending
 * and the receiving, without the wait between. Each must come once and none early; JMS promises them no order.
 */
public record Delayed(Body body) implements Workload {
    private static final String QUEUE = "delayed";
    private static final int BATCH = 500;

    /** The messages fall due when a sender of this many a millisecond would have finished. */
    private static final int PACE = 50;

    @Override
    public double run(Factories factories, int sessions, int operations) throws Exception {
        GroupCheck check = new GroupCheck(operations);
        long busyMillis;
        try (Client client = Client.open(factories.usual())) {
            MessageProducer producer = client.producer(QUEUE);
            long start = System.currentTimeMillis();
            long due = start + operations / PACE;
            for (int number = 0; number < operations; number++) {
                producer.setDeliveryDelay(Math.max(1, due - System.currentTimeMillis()));
                producer.send(body.fill(client.session().createBytesMessage(), number));
                settle(client, number, operations);
            }
            long waitMillis = Math.max(0, due - System.currentTimeMillis());
            MessageConsumer consumer = client.consumer(QUEUE);
            client.connection().start();
            for (int count = 0; count < operations; count++) {
                int number = body.read(Client.next(consumer));
                if (System.currentTimeMillis() < due) {
                    throw new IllegalStateException("Message " + number + " came before it was due");
                }
                check.enter(number);
                check.leave(number);
                settle(client, count, operations);
            }
            busyMillis = System.currentTimeMillis() - start - waitMillis;
        }
        check.expectTotal(operations);
        Backlog.expectEmpty(factories.usual(), QUEUE);
        return operations * 1e3 / Math.max(1, busyMillis);
    }

    private static void settle(Client client, int index, int count) throws JMSException {
        if ((index + 1) % BATCH == 0 || index + 1 == count) {
            client.settle();
        }
    }
}
