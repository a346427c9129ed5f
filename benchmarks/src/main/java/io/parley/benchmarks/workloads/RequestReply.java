package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.clients.Receiver;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * In each pair, one side sends a request, commits and waits; the other replies to JMSReplyTo and commits. The receipt of
 * a reply commits with the next request, so an exchange is two commits, one after the other.
 */
public final class RequestReply implements Workload {
    private static final String QUESTIONS = "questions";
    private static final String ANSWERS = "answers";

    private record Requester(Client client, MessageProducer requests, MessageConsumer replies, Destination replyTo) {
        void exchange(int count) throws JMSException {
            for (int number = 0; number < count; number++) {
                Message request = client.message(number);
                request.setJMSReplyTo(replyTo);
                requests.send(request);
                client.settle();
                Client.expect(Client.read(Client.next(replies)), number);
            }
            client.settle();
        }
    }

    @Override
    public double run(Factories factories, int pairs, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        int each = operations / pairs;
        double rate;
        try (Clients clients = new Clients(factory)) {
            List<Requester> requesters = new ArrayList<>();
            for (int pair = 0; pair < pairs; pair++) {
                Client responder = clients.open(Session.SESSION_TRANSACTED);
                MessageProducer replies = responder.session().createProducer(null);
                clients.listen(responder.consumer(QUESTIONS + pair), new Receiver(0, 1, each, (request, number) -> {
                    replies.send(request.getJMSReplyTo(), responder.message(number));
                    responder.settle();
                }));
                Client client = clients.open(Session.SESSION_TRANSACTED);
                requesters.add(new Requester(
                        client,
                        client.producer(QUESTIONS + pair),
                        client.consumer(ANSWERS + pair),
                        client.session().createQueue(ANSWERS + pair)));
            }
            clients.start();
            long startNanos = System.nanoTime();
            Parallel.run(pairs, pair -> requesters.get(pair).exchange(each));
            rate = clients.rate(each * pairs, startNanos);
        }
        for (int pair = 0; pair < pairs; pair++) {
            Backlog.expectEmpty(factory, ANSWERS + pair);
        }
        return rate;
    }
}
