package io.parley.benchmarks.workloads.loop;

import io.parley.benchmarks.clients.Body;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.GroupCheck;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** One run of the loop, whatever the API: what is done for each request, and how far the sessions have got. */
final class Shift {
    /** Sends a reply in the request's transaction. */
    interface Reply {
        void send(int number) throws JMSException;
    }

    private static final int SLOW_GROUPS = 5;
    private static final long LOOK_MILLIS = 20;

    private final Body body;
    private final int groups;
    private final boolean slowHandlers;
    private final GroupCheck check;
    private final AtomicInteger commits = new AtomicInteger();
    private final CompletableFuture<Long> endNanos = new CompletableFuture<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private volatile int lastTimed;

    Shift(Body body, int groups, boolean slowHandlers) {
        this.body = body;
        this.groups = groups;
        this.slowHandlers = slowHandlers;
        this.check = new GroupCheck(groups);
    }

    Message fill(BytesMessage message, int number) throws JMSException {
        return Client.group(body.fill(message, number), number, groups);
    }

    void handle(Message request, Reply reply) throws JMSException {
        int number = body.read(request);
        check.enter(number);
        if (slowHandlers) {
            long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(number % groups < SLOW_GROUPS ? 10 : 1);
            for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
                LockSupport.parkNanos(left);
            }
        }
        reply.send(number);
        check.leave(number);
    }

    /** A request's commit has returned. */
    void committed() {
        if (commits.incrementAndGet() == lastTimed) {
            endNanos.complete(System.nanoTime());
        }
    }

    void fail(Throwable cause) {
        failures.add(cause);
    }

    void stopClockAt(int commit) {
        lastTimed = commit;
    }

    long endNanos() {
        return endNanos.join();
    }

    int commits() {
        return commits.get();
    }

    GroupCheck check() {
        return check;
    }

    /** Waits for this many commits in all, and throws if a session fails or the commits stop coming. */
    void await(int count) throws InterruptedException {
        long quietMillis = 0;
        for (int before = commits.get(); before < count; before = commits.get()) {
            Thread.sleep(LOOK_MILLIS);
            expectNoFailure();
            quietMillis = commits.get() == before ? quietMillis + LOOK_MILLIS : 0;
            if (quietMillis > Client.STALL_MILLIS) {
                throw new IllegalStateException("Only " + before + " of " + count + " requests came");
            }
        }
    }

    /** Throws if a session has failed. */
    void expectNoFailure() {
        if (!failures.isEmpty()) {
            throw new IllegalStateException("A session failed", failures.peek());
        }
    }
}
