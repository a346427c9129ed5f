package io.parley.client.link;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads that all TCP links of this JVM share. They end soon after the last link, so that nothing leaks. */
final class NetworkThreads {
    /** Spares a program that makes a connection per message from starting threads each time. */
    private static final long LINGER_MILLIS = 1000;

    private static @Nullable EventLoopGroup group;
    private static int users;
    private static boolean lingering;

    private NetworkThreads() {}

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
