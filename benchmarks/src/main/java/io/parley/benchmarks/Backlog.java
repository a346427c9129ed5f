package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;

/** Fills and empties queues, outside the timed part of a run. */
final class Backlog {
    private static final int BATCH = 500;
    static final long LAST_LOOK_MILLIS = 50;

    /** Makes the message with a number. */
    interface Maker {
        Message make(Client client, int number) throws JMSException;
    }

    private Backlog() {}

    /** Sends persistent messages, numbered from {@code from} up to but without {@code to}. */
    static void load(ConnectionFactory factory, String queue, int from, int to, Maker maker) throws JMSException {
        try (Client client = Client.open(factory)) {
            MessageProducer producer = client.producer(queue);
            for (int number = from; number < to; number++) {
                producer.send(maker.make(client, number));
                if ((number + 1) % BATCH == 0) {
                    client.session().commit();
                }
            }
            client.session().commit();
        }
    }

    static void expectEmpty(ConnectionFactory factory, String queue) throws JMSException {
        drain(factory, queue, 0, 1);
    }

    /** Empties the queue, which must hold exactly this many messages, in order within each of the groups. */
    static void drain(ConnectionFactory factory, String queue, int expected, int groups) throws JMSException {
        GroupCheck check = new GroupCheck(groups);
        try (Client client = Client.open(factory)) {
            MessageConsumer consumer = client.consumer(queue);
            client.connection().start();
            int received = 0;
            Message message;
            while ((message = consumer.receive(received < expected ? Client.STALL_MILLIS : LAST_LOOK_MILLIS)) != null) {
                int number = Client.read(message);
                check.enter(number);
                check.leave(number);
                if (++received % BATCH == 0) {
                    client.session().commit();
                }
            }
            client.session().commit();
        }
        check.expectTotal(expected);
    }
}
