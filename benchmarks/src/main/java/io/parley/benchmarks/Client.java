package io.parley.benchmarks;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.util.Random;

/** One connection with one session, and the numbered 1 KiB messages that workloads use. */
record Client(Connection connection, Session session) implements AutoCloseable {
    static final int GROUPS = 1000;
    static final int BODY_BYTES = 1024;

    /** How long a workload waits for a message that is due. */
    static final long STALL_MILLIS = 30_000;

    private static final String NUMBER = "number";
    private static final byte[] BODY = new byte[BODY_BYTES];

    static {
        new Random(1).nextBytes(BODY);
    }

    static Client open(ConnectionFactory factory) throws JMSException {
        return open(factory, Session.SESSION_TRANSACTED);
    }

    static Client open(ConnectionFactory factory, int sessionMode) throws JMSException {
        Connection connection = factory.createConnection();
        return new Client(connection, connection.createSession(sessionMode));
    }

    static Client openXa(ConnectionFactory factory) throws JMSException {
        XAConnection connection = ((XAConnectionFactory) factory).createXAConnection();
        return new Client(connection, connection.createXASession());
    }

    MessageProducer producer(String queue) throws JMSException {
        return session.createProducer(session.createQueue(queue));
    }

    MessageConsumer consumer(String queue) throws JMSException {
        return session.createConsumer(session.createQueue(queue));
    }

    Message groupedMessage(int number) throws JMSException {
        return group(message(number), number);
    }

    static Message group(Message message, int number) throws JMSException {
        return group(message, number, GROUPS);
    }

    static Message group(Message message, int number, int groups) throws JMSException {
        message.setStringProperty("JMSXGroupID", "group-" + number % groups);
        return message;
    }

    Message message(int number) throws JMSException {
        return fill(session.createBytesMessage(), number);
    }

    static Message fill(BytesMessage message, int number) throws JMSException {
        message.setIntProperty(NUMBER, number);
        message.writeBytes(BODY);
        return message;
    }

    /** Reads the whole message, as an application would, and returns its number. */
    static int read(Message message) throws JMSException {
        int length = ((BytesMessage) message).readBytes(new byte[BODY.length + 1]);
        if (length != BODY.length) {
            throw new IllegalStateException("A body of " + length + " bytes came in place of " + BODY.length);
        }
        return message.getIntProperty(NUMBER);
    }

    static void expect(int number, int expected) {
        if (number != expected) {
            throw new IllegalStateException("Message " + number + " came in place of " + expected);
        }
    }

    /** Commits, if the session is transacted. */
    void settle() throws JMSException {
        if (session.getTransacted()) {
            session.commit();
        }
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
