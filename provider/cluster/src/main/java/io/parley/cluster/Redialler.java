package io.parley.cluster;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a follower able to ask for votes. A gRPC connection that has failed waits ever longer to try again, up to two
 * minutes, and Ratis resets only a leader's. So they are dropped after each election, and while one drags on.
 */
final class Redialler implements AutoCloseable {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("parley-redial", true));
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);
    private long calmNanos = System.nanoTime();
    private long term = -1;
    private boolean hadLeader;

    void consider(Consensus consensus) {
        boolean hasLeader = consensus.info().getLeaderId() != null;
        boolean due =
                hasLeader ? !hadLeader || consensus.term() != term : System.nanoTime() - calmNanos > INTERVAL_NANOS;
        if (due && !last.isDone()) {
            return;
        }
        if (due) {
            last = CompletableFuture.runAsync(consensus::disconnect, thread);
        }
        if (due || hasLeader) {
            calmNanos = System.nanoTime();
        }
        hadLeader = hasLeader;
        term = consensus.term();
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
