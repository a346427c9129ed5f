package io.parley.benchmarks.clients;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A listener that must be given exactly {@code count} messages, numbered {@code first}, {@code first + step}, … */
public final class Receiver implements MessageListener {
    /** What the listener does with a message that is in order. */
    public interface Action {
        void handle(Message message, int number) throws JMSException;
    }

    private final int first;
    private final int step;
    private final int count;
    private final Action action;
    private final AtomicInteger seen = new AtomicInteger();
    private final CountDownLatch done = new CountDownLatch(1);
    private volatile @Nullable Exception failure;

    public Receiver(int first, int step, int count, Action action) {
        this.first = first;
        this.step = step;
        this.count = count;
        this.action = action;
    }

    @Override
    public void onMessage(Message message) {
        try {
            int index = seen.getAndIncrement();
            int number = Client.read(message);
            if (index >= count) {
                throw new IllegalStateException("Message " + number + " came after the last");
            }
            Client.expect(number, first + index * step);
            action.handle(message, number);
            if (index + 1 == count) {
                done.countDown();
            }
        } catch (JMSException | RuntimeException e) {
            if (failure == null) {
                failure = e;
            }
            done.countDown();
        }
    }

    /** Waits for the last message, and throws if anything has gone wrong so far. */
    public void await() throws InterruptedException {
        int before = seen.get();
        while (!done.await(Client.STALL_MILLIS, TimeUnit.MILLISECONDS)) {
            if (seen.get() == before) {
                throw new IllegalStateException("Only " + before + " of " + count + " messages came");
            }
            before = seen.get();
        }
        check();
    }

    public void check() {
        if (failure != null) {
            throw new IllegalStateException("A listener failed", failure);
        }
    }
}
