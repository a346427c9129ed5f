package io.parley.benchmarks;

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
final class RequestReply implements Workload {
    private static final String QUESTIONS = "questions";
    private static final String ANSWERS = "answers";

    private record Requester(Client client, MessageProducer requests, MessageConsumer replies, Destination replyTo) {
        void exchange(int count) throws JMSException {
            for (int number = 0; number < count; number++) {
                Message request = client.message(number);
                request.setJMSReplyTo(replyTo);
                requests.send(request);
                client.settle();
                Message reply = replies.receive(Client.STALL_MILLIS);
                if (reply == null) {
                    throw new IllegalStateException("No reply came to request " + number);
                }
                Client.expect(Client.read(reply), number);
            }
            client.settle();
        }
    }

    @Override
    public String name() {
        return "request-reply";
    }

    @Override
    public List<Integer> sessionCounts() {
        return List.of(1, 8);
    }

    @Override
    public double run(ConnectionFactory factory, int pairs, int operations) throws Exception {
        int each = operations / pairs;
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
            return clients.rate(each * pairs, startNanos);
        }
    }
}
