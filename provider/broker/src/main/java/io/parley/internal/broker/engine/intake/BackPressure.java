package io.parley.internal.broker.engine.intake;

import io.parley.internal.broker.engine.intake.SessionRequestQueue.Waiting;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.FollowUpActions;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.AbsentConsumers;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.DiscardedCommand;
import io.parley.internal.protocol.request.Request;
import io.parley.internal.protocol.request.RouteFrame;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Back-pressure. A request that finds no room waits for a few seconds, with its session's later requests in line behind
 * it, and is then refused. The fault is the broker's, so no message spends an attempt.
 *
 * <p>A client that reconnects learns only the last request of each session that took effect, and takes the earlier ones
 * to have done so too. So a refused send blocks its session until the client has {@linkplain Command.ConfirmRefusal
 * confirmed} the refusal: the sends that were already on their way are refused with it, and everything else waits.
 *
 * <p>A request that its link has {@linkplain DiscardedCommand discarded} has done its waiting, and is refused in its turn.
 */
public final class BackPressure {
    public static final long WAIT_MILLIS = 3000;
    private static final long RETRY_MILLIS = 10;

    /** With this much in line over all sessions, or a quarter of the memory budget, nothing more waits. */
    private static final long MOST_WAITING_BYTES = 16 << 20;

    /** Far more than a client has to say in the round trip for which it is blocked. */
    private static final long MOST_BLOCKED_BYTES = 256 << 10;

    private final Store store;
    private final Outbox outbox;
    private final Timers timers;
    private final FollowUpActions followUps;
    private final Capacity capacity;
    private final Connections connections;
    private final AbsentConsumers absentConsumers;
    private final LargeWrites largeWrites;
    private final Commands commands;
    private final BackgroundWork background;
    private final long mostWaitingBytes;

    /** Of the sessions that are waiting or blocked. The one that has gone longest without its turn is first. */
    private final Map<Session, SessionRequestQueue> waitingBySession = new LinkedHashMap<>();

    private final Timers.Timer retry = new Timers.Timer(this::retry);
    private long waitingBytes;

    public BackPressure(EngineParts parts, boolean replicated, BackgroundWork background) {
        this.store = parts.store;
        this.outbox = parts.outbox;
        this.timers = parts.scheduler.timers;
        this.followUps = parts.followUps;
        this.capacity = parts.capacity;
        this.connections = parts.connections;
        this.absentConsumers = parts.absentConsumers;
        this.largeWrites = new LargeWrites(outbox, replicated);
        this.commands = new Commands(parts);
        this.background = background;
        this.mostWaitingBytes = Math.min(MOST_WAITING_BYTES, capacity.budgetBytes / 4);
    }

    /** Has the request carried out now or later, or refuses it. */
    public void submit(Client client, Request request) {
        Session session = client.sessions.get(request.session());
        if (session == null) {
            commands.executeWithoutSession(client, request);
            return;
        }
        SessionRequestQueue waiting = waitingBySession.get(session);
        if (request.command() instanceof Command.Acknowledge acknowledge) {
            // It never waits, since what waits is dropped with its link.
            absentConsumers.acknowledge(session, acknowledge);
        } else if (request.command() instanceof Command.Route route && route.frame() instanceof RouteFrame.Verdict) {
            // It makes room, so it must not wait behind a batch that needs some.
            commands.execute(session, request, ResourceNeed.NOTHING);
        } else if (request.command() instanceof Command.ConfirmRefusal confirmation) {
            if (waiting != null
                    && waiting.refusedSend != null
                    && confirmation.request() >= waiting.refusedSend.request()) {
                waiting.refusedSend = null;
                advance(waiting, false);
            }
        } else {
            // Even if the rest of the request must wait, nothing stays reserved for it.
            ResourceNeed need = commands.claimAndEstimate(session, request.command());
            RequestValidation validation = RequestValidation.of(session, request.command(), store.settings.catalog());
            boolean ready = waiting == null && validation == null && !(request.command() instanceof DiscardedCommand);
            if (ready && !largeWrites.mustWait(need) && !lacksLevel(need) && capacity.has(need)) {
                admit(session, request, need);
            } else {
                join(
                        waitingBySession.computeIfAbsent(session, SessionRequestQueue::new),
                        new Waiting(request),
                        validation);
            }
        }
    }

    /** Stops counting what waits, since the engine is being thrown away. */
    public void close() {
        countWaiting(-waitingBytes);
        waitingBySession.clear();
    }

    private void join(SessionRequestQueue waiting, Waiting queued, @Nullable RequestValidation validation) {
        Command command = queued.request.command();
        if (waiting.refusedSend != null && command instanceof Command.Send) {
            outbox.send(waiting.session, queued.request.id(), waiting.refusedSend.answer());
            return;
        }
        boolean cannotWait =
                waitingBytes >= mostWaitingBytes || command.abandonsWork() || isHeldUpByResend(waiting, command);
        if (waiting.isEmpty()) {
            startWait(waiting);
        }
        waiting.add(queued);
        countWaiting(queued.bytes);
        if (validation != null) {
            validate(waiting, queued, validation);
        }
        if (cannotWait || queued.refusal != null) {
            advance(waiting, cannotWait);
        }
        if (waiting.refusedSend != null && waiting.bytes() > MOST_BLOCKED_BYTES) {
            connections.dismiss(waiting.session.client, Fault.PROTOCOL, "The client goes on without heeding a refusal");
        }
        if (!retry.isInHeap()) {
            timers.set(retry, RETRY_MILLIS);
        }
    }

    /** The request is counted twice meanwhile: for the parser, and because it stays in memory even if its session closes. */
    private void validate(SessionRequestQueue waiting, Waiting queued, RequestValidation validation) {
        queued.validating = true;
        countWaiting(queued.bytes);
        background.run(validation, () -> {
            countWaiting(-queued.bytes);
            queued.validating = false;
            queued.refusal = validation.refusal();
            advance(waiting, false);
        });
    }

    private void retry() {
        waitingBySession.values().forEach(waiting -> followUps.add(() -> advance(waiting, false)));
        followUps.add(() -> {
            if (!waitingBySession.isEmpty()) {
                timers.set(retry, RETRY_MILLIS);
            }
        });
    }

    /** Lets the first request through if it has room, or refuses it if it will wait no longer, and then goes on to the next. */
    private void advance(SessionRequestQueue waiting, boolean cannotWait) {
        Session session = waiting.session;
        if (waitingBySession.get(session) != waiting || (session.isOpen() && waiting.refusedSend != null)) {
            return;
        }
        if (!session.isOpen() || waiting.isEmpty()) {
            countWaiting(-waiting.bytes());
            waitingBySession.remove(session);
            return;
        }
        Waiting first = waiting.first();
        ResourceNeed need = commands.claimAndEstimate(session, first.request.command());
        if (first.refusal == null && (first.validating || largeWrites.mustWait(need))) {
            // This is no shortage, and ends by itself.
            waiting.deadlineNanos = timers.nanosAfter(WAIT_MILLIS);
            return;
        }
        boolean fits = first.refusal == null && capacity.has(need);
        if ((fits && !lacksLevel(need))
                || first.refusal != null
                || cannotWait
                || timers.nowNanos() >= waiting.deadlineNanos) {
            countWaiting(-waiting.removeFirst().bytes);
            startWait(waiting);
            if (fits) {
                admit(session, first.request, need);
            } else {
                refuse(
                        waiting,
                        first.request,
                        first.refusal != null ? first.refusal : new Refusal(Fault.SHORTAGE, capacity.explain(need)));
            }
            followUps.add(() -> advance(waiting, cannotWait));
        }
    }

    /** A cluster raises its level a moment after it has formed. A request that outwaits that is refused as it is decided. */
    private boolean lacksLevel(ResourceNeed need) {
        return need.featureLevel() > store.settings.featureLevel();
    }

    private void countWaiting(long bytes) {
        waitingBytes += bytes;
        store.memory.addRequests(bytes);
    }

    private void startWait(SessionRequestQueue waiting) {
        waiting.deadlineNanos = timers.nanosAfter(WAIT_MILLIS);
        waitingBySession.remove(waiting.session);
        waitingBySession.put(waiting.session, waiting);
    }

    private void admit(Session session, Request request, ResourceNeed need) {
        commands.execute(session, request, need);
        largeWrites.add(need, this::retrySoon);
    }

    private void retrySoon() {
        if (!waitingBySession.isEmpty()) {
            timers.set(retry, 0);
        }
    }

    private void refuse(SessionRequestQueue waiting, Request request, Refusal cause) {
        if (request.command() instanceof Command.Send && cause.isShortage()) {
            refuseSends(waiting, new SessionRequestQueue.RefusedSend(request.id(), cause.toAnswer()));
        } else {
            commands.refuse(waiting.session, request, cause);
        }
    }

    private void refuseSends(SessionRequestQueue waiting, SessionRequestQueue.RefusedSend refused) {
        waiting.refusedSend = refused;
        outbox.send(waiting.session, refused.request(), refused.answer());
        List<Waiting> behind = new ArrayList<>();
        while (!waiting.isEmpty()) {
            behind.add(waiting.removeFirst());
        }
        for (Waiting queued : behind) {
            if (queued.request.command() instanceof Command.Send) {
                countWaiting(-queued.bytes);
                outbox.send(waiting.session, queued.request.id(), refused.answer());
            } else {
                waiting.add(queued);
            }
        }
    }

    private static boolean isResent(Command command) {
        return command instanceof Command.Send send && send.resent();
    }

    /** The client will send that again anyway, and its session may be the one that is to make room by consuming. */
    private static boolean isHeldUpByResend(SessionRequestQueue waiting, Command command) {
        return !(command instanceof Command.Send)
                && !waiting.isEmpty()
                && isResent(waiting.first().request.command());
    }
}
