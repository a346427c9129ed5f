package io.parley.benchmarks.workloads.loop;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Body;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.GroupCheck;
import io.parley.benchmarks.providers.Factories;
import io.parley.benchmarks.workloads.Workload;
import io.parley.conversation.processor.Processor;
import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The work of {@link Loop}, done by Parley's processor with a reader for each session and a commit for
 * each message. A peer has no processor, and runs that many transacted sessions.
 */
public final class ProcessorLoop implements Workload {
    @Override
    public double run(Factories factories, int readers, int operations) throws Exception {
        ConnectionFactory factory = factories.usual();
        if (!(factory instanceof ParleyConnectionFactory)) {
            return Loop.USUAL.run(factories, readers, operations);
        }
        Backlog.load(factory, Loop.REQUESTS, 0, operations, Client::groupedMessage);
        GroupCheck check = new GroupCheck(Client.GROUPS);
        AtomicInteger handled = new AtomicInteger();
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        // The time runs from the first connection until close has seen the last commit reach the disk.
        long startNanos = System.nanoTime();
        Processor processor = Processor.of(factory, Loop.REQUESTS)
                .maxReaders(readers)
                .messagesPerTurn(1)
                .otherwise((turn, request) -> {
                    int number = Client.read(request);
                    check.enter(number);
                    JMSContext jms = turn.jms();
                    jms.createProducer()
                            .send(
                                    jms.createQueue(Loop.REPLIES),
                                    Client.group(Body.USUAL.fill(jms.createBytesMessage(), number), number));
                    check.leave(number);
                    if (handled.incrementAndGet() == operations) {
                        done.complete(true);
                    }
                })
                .onFailure((turn, request, cause) -> done.completeExceptionally(cause))
                .start();
        try (processor) {
            await(done, handled);
        }
        double rate = operations * 1e9 / (System.nanoTime() - startNanos);
        check.expectTotal(operations);
        Backlog.expectEmpty(factory, Loop.REQUESTS);
        Backlog.drain(factory, Loop.REPLIES, operations, Client.GROUPS);
        return rate;
    }

    private static void await(CompletableFuture<Boolean> done, AtomicInteger handled) throws Exception {
        while (true) {
            int before = handled.get();
            try {
                done.get(Client.STALL_MILLIS, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException e) {
                if (handled.get() == before) {
                    throw new IllegalStateException("Only " + before + " requests came", e);
                }
            }
        }
    }
}
