package io.parley.benchmarks.workloads.loop;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** The loop in the simplified API. */
final class ContextPoller implements Poller {
    private final JMSContext jms;
    private final JMSConsumer requests;
    private final Destination replies;

    ContextPoller(ConnectionFactory factory, String queue) {
        jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
        jms.setAutoStart(false);
        requests = jms.createConsumer(jms.createQueue(queue));
        replies = jms.createQueue(Loop.REPLIES);
    }

    @Override
    public void start() {
        jms.start();
    }

    @Override
    public boolean replyToOne(Shift shift) throws JMSException {
        Message request = requests.receive(POLL_MILLIS);
        if (request == null) {
            return false;
        }
        shift.handle(
                request, number -> jms.createProducer().send(replies, shift.fill(jms.createBytesMessage(), number)));
        jms.commit();
        return true;
    }

    @Override
    public void stop() {
        jms.stop();
    }

    @Override
    public void close() {
        jms.close();
    }
}
