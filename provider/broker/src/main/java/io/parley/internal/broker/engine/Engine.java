package io.parley.internal.broker.engine;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.intake.BackPressure;
import io.parley.internal.broker.engine.intake.BackgroundWork;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.operations.Operations;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.Peer;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Request;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The broker as a state machine: requests and time go in, and records and replies come out. Each request is decided,
 * recorded and applied at once, and its replies wait in the outbox until {@link #release} says that the records are on
 * disk. If any call throws, the engine must be thrown away.
 *
 * <p>On a replicated journal it starts as a follower, which applies another engine's records as a restart would, and
 * decides nothing but when to compact.
 */
public final class Engine {
    /** These let requests in between, however many timers fall due together and however much each has to do. */
    private static final int TIMERS_PER_TICK = 4096;

    private static final long TICK_MILLIS = 10;

    private final EngineParts parts;
    private final Outbox outbox;
    private final Timers timers;
    private final BackPressure backPressure;
    private final Operations operations;
    private long lastClient;
    private boolean leading;

    /**
     * Rebuilds the state from the journal.
     *
     * @param policies gives the policy of a queue or topic by its name, unless an operator has stored another
     * @param configured whether the policies come from a configuration, and are not merely the defaults
     * @param memory counts what the engine holds, in place of what any earlier engine held
     */
    public Engine(
            Journal journal,
            Clock clock,
            RandomGenerator random,
            Function<String, QueuePolicy> policies,
            boolean configured,
            RouteSettings routes,
            MemoryAccount memory,
            BackgroundWork background) {
        memory.clearAtRest();
        parts = new EngineParts(new Store(journal, memory, policies), journal, clock, random, routes);
        outbox = parts.outbox;
        timers = parts.scheduler.timers;
        backPressure =
                new BackPressure(parts, journal.isReplicated(), (work, then) -> background.run(work, () -> step(then)));
        operations = new Operations(parts);
        parts.store.recover(parts.scheduler::forgetIdleQueues);
        parts.scheduler.cleanups.defersCleanups = true;
        if (!journal.isReplicated()) {
            if (!configured) {
                parts.store.histories.checkNoneNeedsConfiguration();
            }
            lead();
        }
    }

    /** Stores and applies a record of the leader's, whose payloads have been put in this engine's journal. */
    public void follow(Change change) {
        parts.store.record(change, Store.Durability.WRITTEN);
    }

    /** Begins to decide, and to take requests. There is no way back: to follow again, a broker builds a new engine. */
    public void lead() {
        leading = true;
        step(() -> {
            parts.connections.awaitEarlierConnections();
            parts.branches.afterRecovery();
            parts.store.backlog.forgetTraffic();
            parts.scheduler.dialogCleanups.sortEndedSides();
            parts.forwarding.start();
        });
        parts.compactor.lead();
    }

    public boolean isLeading() {
        return leading;
    }

    /** A follower's only answer to a client. */
    public void redirect(Client client, Event.Redirect answer) {
        if (!client.gone) {
            client.abandon();
            outbox.send(client.peer, new Reply(Request.CONNECTION, 0, answer));
            outbox.whenDurable(client.peer::close);
        }
    }

    public Client connect(Peer peer) {
        return new Client(++lastClient, peer, timers.wallMillis());
    }

    /** Answers the greeting of a client whose credentials were accepted. Until then it can do nothing. */
    public void admit(Client client, Command.Hello hello, Rights rights) {
        step(client, () -> {
            try {
                outbox.send(
                        client.peer, new Reply(Request.CONNECTION, 0, parts.connections.admit(client, hello, rights)));
            } catch (Refusal refusal) {
                parts.connections.dismiss(client, refusal.fault, refusal.reason);
            }
        });
    }

    /**
     * Begins to forward over a connection that this broker has made to another, which stands as an admitted client. Its
     * {@link Event.Route} replies are for the other broker, and what that says comes in as {@link Command.Route}.
     */
    public void openRoute(Client client, String remote, Event.Welcome welcome) {
        step(client, () -> parts.forwarding.open(client, remote, welcome));
    }

    /** Notes, for operators, why another broker could not be reached or has been lost. */
    public void noteRouteError(String remote, String cause) {
        parts.forwarding.errors.note(remote, cause);
    }

    /** Tells the client why, and closes its connection. */
    public void dismiss(Client client, Fault fault, String reason) {
        step(client, () -> parts.connections.dismiss(client, fault, reason));
    }

    /** Holds what the client has open to the rights that it has now, or dismisses it if they are revoked. */
    public void onRightsChanged(Client client) {
        step(client, () -> parts.rightsChanges.apply(client));
    }

    /**
     * Gives some queues the policies that are configured now. A follower does so too.
     *
     * @return what to pass as {@code after} for the next of them, or null if these were the last
     */
    public @Nullable String reloadPolicies(@Nullable String after) {
        String next = parts.store.backlog.reloadPolicies(after, parts.store.topics);
        step(() -> {});
        return next;
    }

    public void disconnect(Client client) {
        step(client, () -> parts.connections.disconnect(client));
    }

    /** Serves a client whose peer was {@linkplain Peer#isBehind behind}. */
    public void resume(Client client) {
        step(client, () -> parts.dispatcher.resume(client));
    }

    public void handle(Client client, Request request) {
        step(client, () -> backPressure.submit(client, request));
    }

    /** Answers a request that was dealt with outside the engine. */
    public void answer(Client client, Request request, Event answer) {
        if (!client.gone) {
            outbox.send(client.peer, new Reply(request.session(), request.id(), answer));
        }
    }

    /** Runs an operator's call, and passes on the result once all that it depends on is on disk. */
    public <T> void operate(Function<Operations, T> call, Consumer<T> answer) {
        // The first step lets the call see what has just fallen due.
        step(() -> {});
        step(() -> {
            T result = call.apply(operations);
            parts.followUps.add(() -> outbox.whenDurable(() -> answer.accept(result)));
        });
    }

    /** Runs the timers that are due. */
    public void tick() {
        if (leading) {
            parts.dispatcher.onPass();
            parts.housekeeping.onPass();
            long endNanos = timers.nanosAfter(TICK_MILLIS);
            for (int count = 0; count < TIMERS_PER_TICK && timers.nanosUntilNext() == 0; count++) {
                step(timers::runNext);
                if (timers.nowNanos() > endNanos) {
                    break;
                }
            }
            if (parts.forwarding.hasLinks()) {
                step(parts.forwarding::onPass);
            }
        } else {
            parts.housekeeping.runAsFollower();
        }
        parts.compactor.tick();
        if (parts.scheduler.damaged.hasNew()) {
            step(() -> {});
        }
    }

    /** Whether a timer that fell due by that reading of the clock has yet to run. */
    public boolean hasTimerBefore(long clockNanos) {
        return timers.hasOneBefore(clockNanos) || parts.housekeeping.isBehind();
    }

    public long nanosUntilNextTimer() {
        long own = leading ? timers.nanosUntilNext() : parts.scheduler.cleanups.hasCleanups() ? 0 : Long.MAX_VALUE;
        return Math.min(own, parts.compactor.nanosUntilTurn());
    }

    /** Takes the requests that wait, and the batches that are unconfirmed, out of the memory account, which outlives the engine. */
    public void close() {
        leading = false;
        backPressure.close();
        parts.forwarding.close();
    }

    /** The journal position that the latest outputs are waiting for. */
    public long requiredPosition() {
        return outbox.required();
    }

    /** Lets out everything that depends on nothing past this position. */
    public void release(long durablePosition) {
        outbox.release(durablePosition);
    }

    private void step(Client client, Runnable action) {
        if (!client.gone) {
            step(action);
        }
    }

    /** Everything that a leader decides goes through here, and this is the only place where waiters are served. */
    private void step(Runnable first) {
        for (Runnable step = first; leading && step != null; step = parts.followUps.poll()) {
            step.run();
            parts.housekeeping.run();
            parts.dispatcher.serveWaiters();
        }
    }
}
