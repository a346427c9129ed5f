package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.clients.Receiver;
import io.parley.benchmarks.providers.Factories;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Provider;
import io.parley.conversation.Conversations;
import io.parley.conversation.SystemMessages;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/**
 * {@link RequestReply} with a dialog for each exchange. One side begins it, sends and commits; the other replies, ends
 * and commits; the first receives the reply and the EndDialog, and its end commits with the next request.
 */
public final class WholeDialog implements Workload {
    private static final String INITIATOR = "initiator";
    private static final String TARGET = "target";

    private record Requester(Client client, MessageProducer requests, MessageConsumer replies, int pair) {
        void exchange(int count) throws JMSException {
            Conversations conversations = Conversations.of(client.session());
            for (int number = 0; number < count; number++) {
                requests.send(
                        conversations.dialog(INITIATOR + pair, TARGET + pair).begin(), client.message(number));
                client.settle();
                Client.expect(Client.read(Client.next(replies)), number);
                Message end = Client.next(replies);
                if (!SystemMessages.END_DIALOG.equals(end.getJMSType())) {
                    throw new IllegalStateException("A " + end.getJMSType() + " came in place of an EndDialog");
                }
                conversations.dialogOf(end).end();
            }
            client.settle();
        }
    }

    @Override
    public boolean suits(Provider provider) {
        return provider instanceof Parley;
    }

    @Override
    public double run(Factories factories, int pairs, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        int each = operations / pairs;
        try (Clients clients = new Clients(factory)) {
            List<Requester> requesters = new ArrayList<>();
            for (int pair = 0; pair < pairs; pair++) {
                Client responder = clients.open(Session.SESSION_TRANSACTED);
                Conversations conversations = Conversations.of(responder.session());
                conversations.declareService(INITIATOR + pair);
                conversations.declareService(TARGET + pair);
                MessageProducer replies = responder.session().createProducer(null);
                clients.listen(responder.consumer(TARGET + pair), new Receiver(0, 1, each, (request, number) -> {
                    replies.send(request.getJMSReplyTo(), responder.message(number));
                    conversations.dialogOf(request).end();
                    responder.settle();
                }));
                Client client = clients.open(Session.SESSION_TRANSACTED);
                requesters.add(new Requester(
                        client, client.session().createProducer(null), client.consumer(INITIATOR + pair), pair));
            }
            clients.start();
            long startNanos = System.nanoTime();
            Parallel.run(pairs, pair -> requesters.get(pair).exchange(each));
            return clients.rate(each * pairs, startNanos);
        }
    }
}
