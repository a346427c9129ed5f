package io.parley.tck.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.jms.ParleyConnectionFactory;
import io.parley.testing.servers.DataFiles;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Passes messages through a queue of its own, which fills the journal with dead data. */
public final class Churn implements AutoCloseable {
    private static final int ROUND_BYTES = 128 << 10;

    private final AtomicInteger rounds = new AtomicInteger();
    private final CompletableFuture<Void> running;
    private volatile boolean stopping;

    /** Keeps at it in the background, through whatever happens to the broker, until it is closed. */
    public Churn(String url) {
        running = CompletableFuture.runAsync(() -> run(url), task -> new Thread(task).start());
    }

    private void run(String url) {
        while (!stopping) {
            try {
                pass(new ParleyConnectionFactory(url), ROUND_BYTES);
                rounds.incrementAndGet();
            } catch (JMSRuntimeException away) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
    }

    /** Waits until enough has passed for a checkpoint of small segments to be due. */
    public void awaitProgress() {
        rounds.set(0);
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> rounds.get() > 3);
    }

    /** Sends and consumes about so many bytes, which are zeros. */
    public static void pass(ConnectionFactory factory, long bytes) {
        byte[] body = new byte[(int) Math.min(bytes / 16, 1 << 20)];
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue queue = jms.createQueue("churn");
            JMSConsumer consumer = jms.createConsumer(queue);
            for (long passed = 0; passed < bytes; passed += 4L * body.length) {
                for (int count = 0; count < 4; count++) {
                    jms.createProducer().send(queue, body);
                }
                jms.commit();
                while (consumer.receiveNoWait() != null) {
                    // Also takes what an outage has left.
                }
                jms.commit();
            }
        }
    }

    /** Goes on until a broker with small segments has deleted every segment that it has now. */
    public static void untilAllIsRewritten(ConnectionFactory factory, Path data) {
        untilAllIsRewritten(factory, data, () -> {});
    }

    public static void untilAllIsRewritten(ConnectionFactory factory, Path data, Runnable afterEachRound) {
        int newest = DataFiles.newestSegment(data);
        for (int round = 0; DataFiles.segments(data).get(0) <= newest; round++) {
            assertThat(round)
                    .as("rounds, with the segments %s", DataFiles.segments(data))
                    .isLessThan(1000);
            pass(factory, ROUND_BYTES);
            afterEachRound.run();
        }
    }

    @Override
    public void close() {
        stopping = true;
        running.join();
    }
}
