package io.parley.benchmarks.workloads;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Clients;
import io.parley.benchmarks.clients.Parallel;
import io.parley.benchmarks.clients.Receiver;
import io.parley.benchmarks.providers.Factories;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** In each pair, a producer makes single persistent sends to a queue, while a listener receives and commits each. */
public final class Deliveries implements Workload {
    private static final String QUEUE = "delivered";

    @Override
    public double run(Factories factories, int pairs, int operations) throws Exception {
        return run(factories, pairs, operations, 0, new ConcurrentHistogram(3));
    }

    /**
     * Sends at a fixed rate, and returns the nanoseconds that each message took. They count from when it should have been
     * sent, so a send that stalls is charged to all the messages that it holds up.
     */
    public Histogram latencies(Factories factories, int pairs, int operations, double rate) throws Exception {
        Histogram nanos = new ConcurrentHistogram(3);
        run(factories, pairs, operations, 1e9 / rate, nanos);
        return nanos;
    }

    private static double run(Factories factories, int pairs, int operations, double intervalNanos, Histogram nanos)
            throws Exception {
        int each = operations / pairs;
        AtomicLong startNanos = new AtomicLong();
        IntToLongFunction nanosLate = number -> System.nanoTime() - startNanos.get() - (long) (number * intervalNanos);
        double rate;
        try (Clients clients = new Clients(factories.usual())) {
            List<Client> senders = new ArrayList<>();
            List<MessageProducer> producers = new ArrayList<>();
            for (int pair = 0; pair < pairs; pair++) {
                Client receiver = clients.open(Session.SESSION_TRANSACTED);
                clients.listen(receiver.consumer(QUEUE + pair), new Receiver(pair, pairs, each, (message, number) -> {
                    nanos.recordValue(nanosLate.applyAsLong(number));
                    receiver.settle();
                }));
                senders.add(clients.open(Session.AUTO_ACKNOWLEDGE));
                producers.add(senders.get(pair).producer(QUEUE + pair));
            }
            clients.start();
            // The schedule begins when all the threads are running.
            CyclicBarrier ready = new CyclicBarrier(pairs, () -> startNanos.set(System.nanoTime()));
            Parallel.run(pairs, pair -> {
                ready.await();
                for (int number = pair; number < each * pairs; number += pairs) {
                    for (long late = nanosLate.applyAsLong(number); late < 0; late = nanosLate.applyAsLong(number)) {
                        LockSupport.parkNanos(-late);
                    }
                    producers.get(pair).send(senders.get(pair).message(number));
                }
            });
            rate = clients.rate(each * pairs, startNanos.get());
        }
        for (int pair = 0; pair < pairs; pair++) {
            Backlog.expectEmpty(factories.usual(), QUEUE + pair);
        }
        return rate;
    }
}
