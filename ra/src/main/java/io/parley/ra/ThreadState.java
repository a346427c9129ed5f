package io.parley.ra;

import io.netty.util.concurrent.FastThreadLocal;
import jakarta.jms.Message;
import org.jspecify.annotations.Nullable;

/** What the adapter keeps on the server's threads, which outlive it. */
final class ThreadState {
    /** The message that this thread is delivering outside any container transaction. */
    static final ThreadLocal<@Nullable Message> UNMANAGED_DELIVERY = new ThreadLocal<>();

    private ThreadState() {}

    /** Netty's thread-locals would keep the adapter's class loader alive after it is undeployed. */
    static void clear() {
        FastThreadLocal.removeAll();
    }
}
