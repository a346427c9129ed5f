package io.parley.benchmarks.workloads.loop;

import io.parley.benchmarks.clients.Client;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import javax.transaction.xa.XAException;

/** The loop in the classic API. */
final class SessionPoller implements Poller {
    private final Client client;
    private final MessageConsumer requests;
    private final MessageProducer replies;
    private final Transactions transactions;

    SessionPoller(Client client, String queue, Transactions transactions) throws JMSException {
        this.client = client;
        this.requests = client.consumer(queue);
        this.replies = client.producer(Loop.REPLIES);
        this.transactions = transactions;
    }

    @Override
    public void start() throws JMSException {
        client.connection().start();
    }

    @Override
    public boolean replyToOne(Shift shift) throws JMSException, XAException {
        transactions.begin();
        Message request = requests.receive(POLL_MILLIS);
        if (request == null) {
            transactions.abandon();
            return false;
        }
        shift.handle(request, number -> replies.send(shift.fill(client.session().createBytesMessage(), number)));
        transactions.commit();
        return true;
    }

    @Override
    public void stop() throws JMSException {
        client.connection().stop();
    }

    @Override
    public void close() throws JMSException {
        client.close();
    }
}
