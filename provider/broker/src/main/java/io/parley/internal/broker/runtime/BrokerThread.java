package io.parley.internal.broker.runtime;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.Engine;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.broker.security.Authenticator;
import io.parley.internal.broker.support.OnDemandThreads;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that owns the engine, the journal and the sockets. Each pass takes the requests that have arrived,
 * runs the timers, syncs once for all of them, and lets the replies out.
 */
public final class BrokerThread {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerThread.class);
    private static final long LONGEST_SLEEP_NANOS = TimeUnit.SECONDS.toNanos(60);

    private final Thread thread = new FastThreadLocalThread(this::run, "parley-broker");
    private final BrokerLoop loop = BrokerLoop.on(thread);
    private final Clock clock;
    private final MemoryAccount memory;

    /** What waits for it is in the memory account, which is its bound. */
    private final Executor background = OnDemandThreads.named("parley-validation", 2, Integer.MAX_VALUE, 10);

    private final EngineHost host;
    private final RequestRouter router;

    /** It is made in advance, since the heap may be full when it is needed. */
    private final Runnable closeConnections;

    // Both are completed with constants, which takes no memory.
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    private volatile boolean stopping;

    private volatile @Nullable Throwable failure;

    /** Given up at a failure, since stopping takes memory too. A collector hands out a large heap in large regions. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] reserveMemory = new byte
            [(int) Math.min(64 << 20, Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 1024))];

    public BrokerThread(
            Supplier<Journal> opener,
            Clock clock,
            Function<String, QueuePolicy> policies,
            boolean configured,
            RouteSettings routes,
            long memoryBudget,
            Authenticator authenticator) {
        this.clock = clock;
        this.memory = new MemoryAccount(memoryBudget, Runtime.getRuntime().maxMemory());
        host = new EngineHost(
                this,
                opener,
                journal -> new Engine(
                        journal,
                        clock,
                        new SplittableRandom(),
                        policies,
                        configured,
                        routes,
                        memory,
                        this::inBackground));
        router = new RequestRouter(host, authenticator, this::execute);
        closeConnections = host::closeConnections;
    }

    private void inBackground(Runnable work, Runnable then) {
        background.execute(() -> {
            try {
                work.run();
                host.execute(then);
            } catch (RuntimeException | Error e) {
                host.fail(e);
            }
        });
    }

    /** Returns once the journal has been replayed. */
    public void start() {
        thread.setDaemon(true);
        thread.start();
        if (!started.join()) {
            Throwable cause = failure;
            throw cause instanceof RuntimeException unchecked ? unchecked : new CompletionException(cause);
        }
    }

    public EngineHost host() {
        return host;
    }

    public RequestRouter router() {
        return router;
    }

    /** Used only on this thread. */
    public MemoryAccount memory() {
        return memory;
    }

    public EventLoop eventLoop() {
        return loop.events();
    }

    public Clock clock() {
        return clock;
    }

    /** Runs the task on this thread, unless that has ended. */
    public boolean execute(Runnable task) {
        try {
            loop.events().execute(() -> runOrFail(task));
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    /** Netty would only log the error, and whoever waits for the task would wait for ever. */
    private void runOrFail(Runnable task) {
        try {
            task.run();
        } catch (OutOfMemoryError e) {
            stopFor(e);
        }
    }

    public boolean isStopping() {
        return stopping;
    }

    public boolean hasFailed() {
        return failure != null;
    }

    public void stop() {
        stopping = true;
        loop.wake();
        awaitStop();
    }

    /** Waits for the thread to end, and returns the failure that ended it, if one did. */
    public Optional<Throwable> awaitStop() {
        stopped.join();
        return Optional.ofNullable(failure);
    }

    /** Waits for the result of an operator's call, unless this thread ends first. */
    <T> T await(CompletableFuture<T> result) {
        try {
            CompletableFuture.anyOf(result, stopped).join();
            if (!result.isDone()) {
                throw new ManagementException(ManagementException.Kind.UNAVAILABLE, "The broker is closed", failure);
            }
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void wake() {
        loop.wake();
    }

    void stopFor(Throwable cause) {
        reserveMemory = null;
        if (failure == null) {
            failure = cause;
        }
        stopping = true;
        loop.wake();
    }

    private void run() {
        try {
            host.openEngine();
            started.complete(true);
            LongPassLog longPasses = new LongPassLog();
            loop.run(() -> endPass(longPasses));
        } catch (RuntimeException | Error e) {
            stopFor(e);
        }
        try {
            host.closeEngine();
        } catch (RuntimeException | Error e) {
            stopFor(e);
        } finally {
            finish();
        }
    }

    /** Returns how long the thread may wait for the next pass. */
    private long endPass(LongPassLog longPasses) {
        host.advance();
        if (stopping) {
            host.finish();
            return BrokerLoop.STOP;
        }
        longPasses.check();
        return Math.max(0, Math.min(host.nanosUntilDue(), LONGEST_SLEEP_NANOS));
    }

    /** Each step is taken even if the one before it has run out of memory. */
    private void finish() {
        try {
            if (failure != null && started.isDone()) {
                LOG.error("The broker has stopped, and will recover from its journal when started again", failure);
            }
        } finally {
            try {
                loop.close(closeConnections);
            } finally {
                started.complete(false);
                stopped.complete(true);
            }
        }
    }
}
