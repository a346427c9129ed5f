package io.parley.client.link;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The threads that all TCP links of this JVM share. They end soon after the last link, so that nothing leaks. */
public final class NetworkThreads {
    /** Spares a program that makes a connection per message from starting threads each time. */
    private static final long LINGER_MILLIS = 1000;

    private static final long PATIENCE_MILLIS = 10_000;

    private static @Nullable EventLoopGroup group;
    private static int users;
    private static boolean lingering;

    private NetworkThreads() {}

    /** Ends them now if every link has been closed, and waits. Once its class loader is closed, a thread cannot end. */
    public static void endWithoutLingering() throws InterruptedException {
        EventLoopGroup current;
        synchronized (NetworkThreads.class) {
            current = group;
        }
        if (current == null) {
            return;
        }
        try {
            // A close is one task, which queues a second that gives the thread back.
            for (int round = 0; round < 2; round++) {
                for (EventExecutor thread : current) {
                    thread.submit(() -> {}).await(PATIENCE_MILLIS);
                }
            }
            endIfUnused();
        } catch (RejectedExecutionException e) {
            LoggerFactory.getLogger(NetworkThreads.class).debug("The network threads are already ending", e);
        }
        if (current.isShuttingDown() && current.terminationFuture().await(PATIENCE_MILLIS)) {
            // Netty reports the end on a global thread. The task makes sure that there is one to wait for.
            GlobalEventExecutor.INSTANCE.execute(() -> {});
            GlobalEventExecutor.INSTANCE.awaitInactivity(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    static synchronized EventLoopGroup acquire() {
        if (group == null) {
            int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
            group = new MultiThreadIoEventLoopGroup(
                    threads, new DefaultThreadFactory("parley-network", true), NioIoHandler.newFactory());
        }
        users++;
        return group;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task cannot fail.
    static synchronized void release() {
        if (--users == 0 && !lingering) {
            lingering = true;
            requireNonNull(group).schedule(NetworkThreads::endIfUnused, LINGER_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for the threads.
    private static synchronized void endIfUnused() {
        lingering = false;
        if (users == 0 && group != null) {
            group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
            group = null;
        }
    }
}
