package io.parley.broker.runtime;

import io.netty.channel.EventLoop;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.parley.broker.engine.Client;
import io.parley.broker.engine.Clock;
import io.parley.broker.engine.Engine;
import io.parley.broker.engine.Operations;
import io.parley.broker.engine.Peer;
import io.parley.broker.journal.Journal;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.security.Logins;
import io.parley.broker.security.Verdict;
import io.parley.protocol.Command;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Request;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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
    private final ManualIoEventLoop loop = new ManualIoEventLoop(thread, NioIoHandler.newFactory());
    private final Polling polling = new Polling(loop);
    private final Supplier<Journal> opener;
    private final Clock clock;
    private final Function<String, QueuePolicy> policies;
    private final long memoryBudget;
    private final Logins logins;
    private final Map<Client, CompletableFuture<Verdict>> greeted = new HashMap<>();
    private final Set<Peer> peers = new HashSet<>();
    private final CompletableFuture<Engine> started = new CompletableFuture<>();
    private final CompletableFuture<Optional<Throwable>> stopped = new CompletableFuture<>();
    private final Gathering gathering = new Gathering();
    private long nanosUntilSync = Long.MAX_VALUE;
    private @Nullable RemoteOperators operators;
    private volatile boolean stopping;
    private volatile @Nullable Throwable failure;

    /** Given up at a failure, since stopping takes memory too. A collector hands out a large heap in large regions. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] lastMemory = new byte
            [(int) Math.min(64 << 20, Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 1024))];

    public BrokerThread(
            Supplier<Journal> opener,
            Clock clock,
            Function<String, QueuePolicy> policies,
            long memoryBudget,
            Logins logins) {
        this.opener = opener;
        this.clock = clock;
        this.policies = policies;
        this.memoryBudget = memoryBudget;
        this.logins = logins;
    }

    /** Says what answers management calls from connections. Called before {@link #start}. */
    public void serveOperators(RemoteOperators.Handler handler) {
        operators = new RemoteOperators(handler);
    }

    /** Returns once the journal has been replayed. */
    public void start() {
        thread.setDaemon(true);
        thread.start();
        join(started);
    }

    public Logins logins() {
        return logins;
    }

    public EventLoop eventLoop() {
        return loop;
    }

    public Clock clock() {
        return clock;
    }

    /** Called on this thread. */
    public Client connect(Peer peer) {
        peers.add(peer);
        return started.join().connect(peer);
    }

    /** Called on this thread. */
    public void handle(Client client, Request request) {
        if (request.command() instanceof Command.Hello hello) {
            greet(client, hello, () -> {});
        } else if (request.command() instanceof Command.Manage call && operators != null && client.isAdmitted()) {
            RemoteOperators taker = operators;
            drive(engine -> taker.take(engine, client, request, call, step -> execute(() -> drive(step))));
        } else if (request.command() instanceof Command.Locate) {
            drive(engine -> engine.answer(client, request, new Event.Done()));
        } else {
            drive(engine -> {
                long before = engine.requiredPosition();
                engine.handle(client, request);
                if (engine.requiredPosition() > before) {
                    gathering.count();
                }
            });
        }
    }

    /** Called on this thread, where {@code onAccepted} also runs, before the client hears that it is welcome. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with both outcomes.
    public void greet(Client client, Command.Hello hello, Runnable onAccepted) {
        if (greeted.containsKey(client)) {
            drive(engine -> engine.dismiss(client, Fault.PROTOCOL, "A connection has only one greeting"));
            return;
        }
        CompletableFuture<Verdict> login = logins.check(hello.credentials());
        greeted.put(client, login);
        Executor here = login.isDone() ? Runnable::run : this::execute;
        login.whenCompleteAsync(
                (verdict, problem) -> drive(engine -> {
                    if (verdict instanceof Verdict.Accepted accepted) {
                        onAccepted.run();
                        engine.admit(client, hello, accepted.rights());
                    } else if (verdict instanceof Verdict.Refused refused) {
                        LOG.info("Refusing {}: {}", client, refused.reason());
                        engine.dismiss(client, refused.fault(), refused.reason());
                    } else if (!login.isCancelled()) {
                        LOG.error("Cannot check the login of {}", client, problem);
                        engine.dismiss(client, Fault.SECURITY, "The broker could not check the login");
                    }
                }),
                here);
    }

    /** Called on this thread. */
    public void resume(Client client) {
        drive(engine -> engine.resume(client));
    }

    /** Called on this thread. */
    public void disconnect(Peer peer, Client client) {
        peers.remove(peer);
        CompletableFuture<Verdict> login = greeted.remove(client);
        if (login != null) {
            login.cancel(false);
        }
        drive(engine -> engine.disconnect(client));
    }

    /** Runs an operator's call from any other thread, and returns once its effect is on disk. */
    public <T> T operate(Function<Operations, T> operation) {
        CompletableFuture<T> result = new CompletableFuture<>();
        execute(() -> drive(engine -> engine.operate(operation, result::complete)));
        CompletableFuture.anyOf(result, stopped).join();
        if (!result.isDone()) {
            throw new ManagementException(ManagementException.Kind.UNAVAILABLE, "The broker is closed", failure);
        }
        return result.join();
    }

    /** Returns once the timers that were due at the call have run. Those that they set may not have. */
    public void awaitTimers() {
        long nanos = clock.nanos();
        while (operate(operations -> started.join().hasTimerBefore(nanos))) {
            Thread.onSpinWait();
        }
    }

    /** Runs the task on this thread, unless that has ended. */
    public boolean execute(Runnable task) {
        try {
            loop.execute(task);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    public boolean isStopping() {
        return stopping;
    }

    public void stop() {
        stopping = true;
        loop.wakeup();
        awaitStop();
    }

    /** Waits for the thread to end, and returns the failure that ended it, if one did. */
    public Optional<Throwable> awaitStop() {
        return stopped.join();
    }

    /** An engine that has thrown may be in any state, so nothing more is asked of it and nothing more leaves it. */
    private void drive(Consumer<Engine> step) {
        if (!stopping) {
            try {
                step.accept(started.join());
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        }
    }

    private void fail(Throwable cause) {
        lastMemory = null;
        if (failure == null) {
            failure = cause;
        }
        stopping = true;
        loop.wakeup();
    }

    private void run() {
        try (Journal journal = opener.get()) {
            Engine engine = new Engine(journal, clock, new SplittableRandom(), policies, memoryBudget);
            started.complete(engine);
            try (GroupCommit commits = new GroupCommit(journal, gathering, this::execute, this::fail)) {
                while (!stopping) {
                    pass(engine, commits);
                }
            }
            if (failure == null) {
                journal.flush();
                engine.release(journal.sync());
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        } finally {
            finish();
        }
    }

    private void pass(Engine engine, GroupCommit commits) {
        long sleepNanos = Math.min(Math.min(engine.nanosUntilNextTimer(), nanosUntilSync), LONGEST_SLEEP_NANOS);
        polling.run(sleepNanos);
        if (failure == null) {
            engine.tick();
            // The next sync starts first, so that a slow disk is busy while the replies are written.
            nanosUntilSync = commits.advance(engine.requiredPosition());
            engine.release(commits.durablePosition());
        }
    }

    private void finish() {
        Throwable cause = failure;
        try {
            if (cause != null && started.isDone()) {
                LOG.error("The broker has stopped, and will recover from its journal when started again", cause);
            }
            loop.runNow();
            List.copyOf(peers).forEach(Peer::close);
            io.netty.util.concurrent.Future<?> terminated = loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
            while (!terminated.isDone()) {
                loop.runNow();
            }
        } finally {
            if (cause != null) {
                started.completeExceptionally(cause);
            }
            stopped.complete(Optional.ofNullable(cause));
        }
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
