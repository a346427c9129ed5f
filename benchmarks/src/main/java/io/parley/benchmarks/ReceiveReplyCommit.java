package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.transaction.xa.XAException;

/** Sessions work off a backlog of grouped requests. One transaction receives a request and sends its reply. */
final class ReceiveReplyCommit implements Workload {
    static final String REQUESTS = "requests";
    static final String REPLIES = "replies";
    private static final long POLL_MILLIS = 100;

    private record Worker(
            Client client, MessageConsumer requests, MessageProducer replies, Transactions transactions) {}

    private final boolean twoPhase;

    ReceiveReplyCommit(boolean twoPhase) {
        this.twoPhase = twoPhase;
    }

    @Override
    public String name() {
        return twoPhase ? "two-phase" : "receive-reply-commit";
    }

    @Override
    public List<Integer> sessionCounts() {
        return twoPhase ? List.of(8) : List.of(1, 8, 64);
    }

    @Override
    public double run(ConnectionFactory factory, int sessions, int operations) throws Exception {
        int total = Client.GROUPS + operations;
        GroupCheck check = new GroupCheck(Client.GROUPS);
        List<Worker> workers = new ArrayList<>();
        double rate;
        try {
            for (int i = 0; i < sessions; i++) {
                Client client = twoPhase ? Client.openXa(factory) : Client.open(factory);
                Transactions transactions = twoPhase ? new TwoPhase(client) : client.session()::commit;
                workers.add(new Worker(client, client.consumer(REQUESTS), client.producer(REPLIES), transactions));
            }
            // A provider that pins each group to a consumer would give a waiting backlog to the first few that start.
            // One untimed message a group, sent while all of them listen, lets it spread the groups evenly.
            for (Worker worker : workers) {
                worker.client().connection().start();
            }
            Backlog.load(factory, REQUESTS, 0, Client.GROUPS, Client::groupedMessage);
            workOff(workers, Client.GROUPS, check);
            for (Worker worker : workers) {
                worker.client().connection().stop();
            }
            Backlog.load(factory, REQUESTS, Client.GROUPS, total, Client::groupedMessage);
            rate = workOff(workers, operations, check);
        } finally {
            for (Worker worker : workers) {
                worker.client().close();
            }
        }
        check.expectTotal(total);
        Backlog.expectEmpty(factory, REQUESTS);
        // The replies show the order of the commits.
        Backlog.drain(factory, REPLIES, total, Client.GROUPS);
        return rate;
    }

    /** Returns commits a second over the first nine tenths, since in the last tenth some sessions run out of work. */
    private static double workOff(List<Worker> workers, int count, GroupCheck check) throws Exception {
        int timed = count - count / 10;
        AtomicInteger committed = new AtomicInteger();
        AtomicLong endNanos = new AtomicLong();
        long startNanos = System.nanoTime();
        Parallel.run(workers.size(), index -> {
            Worker worker = workers.get(index);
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
                    if (idleMillis > Client.STALL_MILLIS) {
                        throw new IllegalStateException("Only " + committed + " of " + count + " requests came");
                    }
                }
            }
        });
        return timed * 1e9 / (endNanos.get() - startNanos);
    }

    private static boolean replyToOne(Worker worker, GroupCheck check) throws JMSException, XAException {
        worker.transactions().begin();
        Message request = worker.requests().receive(POLL_MILLIS);
        if (request == null) {
            worker.transactions().abandon();
            return false;
        }
        int number = Client.read(request);
        check.enter(number);
        worker.replies().send(worker.client().groupedMessage(number));
        check.leave(number);
        worker.transactions().commit();
        return true;
    }
}
