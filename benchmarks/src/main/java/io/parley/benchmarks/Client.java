package io.parley.benchmarks;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Random;

/** One connection with one transacted session, and the numbered, grouped, persistent messages that workloads use. */
record Client(Connection connection, Session session) implements AutoCloseable {
    static final int GROUPS = 1000;

    private static final String NUMBER = "number";
    private static final byte[] BODY = new byte[1024];

    static {
        new Random(1).nextBytes(BODY);
    }

    static Client open(ConnectionFactory factory) throws JMSException {
        Connection connection = factory.createConnection();
        return new Client(connection, connection.createSession(Session.SESSION_TRANSACTED));
    }

    MessageProducer producer(String queue) throws JMSException {
        return session.createProducer(session.createQueue(queue));
    }

    MessageConsumer consumer(String queue) throws JMSException {
        return session.createConsumer(session.createQueue(queue));
    }

    Message message(int number) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.setStringProperty("JMSXGroupID", "group-" + number % GROUPS);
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

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
