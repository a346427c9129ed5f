package io.parley.benchmarks.clients;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** One connection with one session, and the numbered 1 KiB messages that workloads use. */
public record Client(Connection connection, Session session) implements AutoCloseable {
    public static final int GROUPS = 1000;
    public static final int BODY_BYTES = 1024;

    /** How long a workload waits for a message that is due. */
    public static final long STALL_MILLIS = 30_000;

    public static Client open(ConnectionFactory factory) throws JMSException {
        return open(factory, Session.SESSION_TRANSACTED);
    }

    public static Client open(ConnectionFactory factory, int sessionMode) throws JMSException {
        Connection connection = factory.createConnection();
        return new Client(connection, connection.createSession(sessionMode));
    }

    public MessageProducer producer(String queue) throws JMSException {
        return session.createProducer(session.createQueue(queue));
    }

    public MessageConsumer consumer(String queue) throws JMSException {
        return session.createConsumer(session.createQueue(queue));
    }

    public Message groupedMessage(int number) throws JMSException {
        return group(message(number), number);
    }

    public static Message group(Message message, int number) throws JMSException {
        return group(message, number, GROUPS);
    }

    public static Message group(Message message, int number, int groups) throws JMSException {
        message.setStringProperty("JMSXGroupID", "group-" + number % groups);
        return message;
    }

    public Message message(int number) throws JMSException {
        return Body.USUAL.fill(session.createBytesMessage(), number);
    }

    /** Reads the whole message, as an application would, and returns its number. */
    public static int read(Message message) throws JMSException {
        return Body.USUAL.read(message);
    }

    /** Receives a message that is due. */
    public static Message next(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(STALL_MILLIS);
        if (message == null) {
            throw new IllegalStateException("A message did not come within " + STALL_MILLIS + " ms");
        }
        return message;
    }

    public static void expect(int number, int expected) {
        if (number != expected) {
            throw new IllegalStateException("Message " + number + " came in place of " + expected);
        }
    }

    /** Commits, if the session is transacted. */
    public void settle() throws JMSException {
        if (session.getTransacted()) {
            session.commit();
        }
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
