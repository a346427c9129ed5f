package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Sessions work off a backlog of grouped requests. One transaction receives a request and sends its reply. */
final class ReceiveReplyCommit implements Workload {
    private static final String REQUESTS = "requests";
    private static final String REPLIES = "replies";
    private static final int BATCH = 500;
    private static final long POLL_MILLIS = 100;
    private static final long STALL_MILLIS = 30_000;

    private record Worker(Client client, MessageConsumer requests, MessageProducer replies) {}

    @Override
    public String name() {
        return "receive-reply-commit";
    }

    @Override
    public double run(ConnectionFactory factory, int sessions, int operations) throws Exception {
        int total = Client.GROUPS + operations;
        GroupCheck check = new GroupCheck(Client.GROUPS);
        List<Worker> workers = new ArrayList<>();
        double rate;
        try {
            for (int i = 0; i < sessions; i++) {
                Client client = Client.open(factory);
                workers.add(new Worker(client, client.consumer(REQUESTS), client.producer(REPLIES)));
            }
            // A provider that pins each group to a consumer would give a waiting backlog to the first few that start.
            // One untimed message a group, sent while all of them listen, lets it spread the groups evenly.
            for (Worker worker : workers) {
                worker.client().connection().start();
            }
            load(factory, 0, Client.GROUPS);
            workOff(workers, Client.GROUPS, check);
            for (Worker worker : workers) {
                worker.client().connection().stop();
            }
            load(factory, Client.GROUPS, total);
            rate = workOff(workers, operations, check);
        } finally {
            for (Worker worker : workers) {
                worker.client().close();
            }
        }
        check.expectTotal(total);
        drain(factory, REQUESTS, 0);
        drain(factory, REPLIES, total);
        return rate;
    }

    private static void load(ConnectionFactory factory, int from, int to) throws JMSException {
        try (Client client = Client.open(factory)) {
            MessageProducer requests = client.producer(REQUESTS);
            for (int number = from; number < to; number++) {
                requests.send(client.message(number));
                if ((number + 1) % BATCH == 0) {
                    client.session().commit();
                }
            }
            client.session().commit();
        }
    }

    /** Returns commits a second over the first nine tenths, since in the last tenth some sessions run out of work. */
    private static double workOff(List<Worker> workers, int count, GroupCheck check) throws Exception {
        int timed = count - count / 10;
        AtomicInteger committed = new AtomicInteger();
        AtomicLong endNanos = new AtomicLong();
        ExecutorService threads = Executors.newCachedThreadPool();
        CompletionService<Void> results = new ExecutorCompletionService<>(threads);
        long startNanos = System.nanoTime();
        try {
            for (Worker worker : workers) {
                results.submit(() -> {
                    worker.client().connection().start();
                    long idleMillis = 0;
                    while (committed.get() < count) {
                        if (replyToOne(worker, check)) {
                            idleMillis = 0;
                            if (committed.incrementAndGet() == timed) {
                                endNanos.set(System.nanoTime());
                            }
                        } else {
                            idleMillis += POLL_MILLIS;
                            if (idleMillis > STALL_MILLIS) {
                                throw new IllegalStateException(
                                        "Only " + committed + " of " + count + " requests came");
                            }
                        }
                    }
                    return null;
                });
            }
            for (int i = 0; i < workers.size(); i++) {
                results.take().get();
            }
        } finally {
            threads.shutdownNow();
        }
        return timed * 1e9 / (endNanos.get() - startNanos);
    }

    private static boolean replyToOne(Worker worker, GroupCheck check) throws JMSException {
        Message request = worker.requests().receive(POLL_MILLIS);
        if (request == null) {
            return false;
        }
        int number = Client.read(request);
        check.enter(number);
        worker.replies().send(worker.client().message(number));
        check.leave(number);
        worker.client().session().commit();
        return true;
    }

    /** Empties the queue, which must hold exactly this many messages. Replies show the order of the commits. */
    private static void drain(ConnectionFactory factory, String queue, int expected) throws JMSException {
        GroupCheck check = new GroupCheck(Client.GROUPS);
        try (Client client = Client.open(factory)) {
            MessageConsumer consumer = client.consumer(queue);
            client.connection().start();
            int received = 0;
            Message message;
            while ((message = consumer.receive(received < expected ? STALL_MILLIS : POLL_MILLIS)) != null) {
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
