package io.parley.internal.broker.engine.intake;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.delivery.Consumers;
import io.parley.internal.broker.engine.dialogs.DialogRequests;
import io.parley.internal.broker.engine.forwarding.Forwarding;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.FollowUpActions;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.support.HandlerTable;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.transactions.FailureRecorder;
import io.parley.internal.broker.engine.transactions.RetryAndBackoff;
import io.parley.internal.broker.engine.transactions.Settlements;
import io.parley.internal.broker.engine.transactions.XaCommands;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Demand;
import io.parley.internal.protocol.request.DiscardedCommand;
import io.parley.internal.protocol.request.Request;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.internal.protocol.request.XaCommand;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Says for each command what room it needs, which part of the engine decides it, and how it is refused. */
public final class Commands {
    private static final Event DONE = new Event.Done();

    /** Returns the answer, if the command has one. */
    private interface Decider<C> {
        @Nullable
        Event decide(Session session, C command);
    }

    /** Deals with a command that is not let in, and returns the answer if it has one. */
    private interface Refuser<C> {
        @Nullable
        Event refuse(Session session, C command, long request, Refusal cause);
    }

    private record Handling(
            BiFunction<Session, Command, ResourceNeed> need, Decider<Command> decider, Refuser<Command> refuser) {}

    private final Map<Class<?>, Handling> table = new HashMap<>();
    private final HandlerTable<Command, Handling> cases;
    private final EngineParts parts;
    private final Outbox outbox;
    private final FollowUpActions followUps;

    Commands(EngineParts parts) {
        this.parts = parts;
        this.outbox = parts.outbox;
        this.followUps = parts.followUps;
        NeedEstimator needs = new NeedEstimator(parts.store, parts.branches, parts.placement);
        addTransactions(needs, parts.settlements, parts.xa);
        addReceiving(parts.consumers);
        addDialogs(parts.dialogRequests);
        addConnections(parts.connections, parts.destinations);
        addRoutes(needs, parts.forwarding);
        cases = new HandlerTable<>(Command.class, table);
    }

    private void addTransactions(NeedEstimator needs, Settlements settlements, XaCommands xa) {
        on(
                Command.Send.class,
                needs::ofSend,
                done((session, send) -> settlements.send(session, send.action())),
                Commands::fail);
        on(Command.Commit.class, needs::ofCommit, done(settlements::commit), (session, commit, request, cause) -> {
            session.lastRequest = request;
            return settlements.refuseCommit(session, cause);
        });
        on(
                Command.Rollback.class,
                done((session, rollback) -> settlements.rollback(
                        session, rollback.blameless() ? RetryAndBackoff.Blame.NONE : RetryAndBackoff.Blame.EACH)));
        FailureRecorder failures = new FailureRecorder(parts.store, parts.scheduler.timers);
        on(Command.ReportFailure.class, (session, report) -> {
            // It never waits for room, which would hold up the rollback behind it.
            if (!parts.capacity.isShortOfDisk()) {
                failures.record(session, report);
            }
            return null;
        });
        on(XaCommand.Start.class, xa::start);
        on(XaCommand.HandOver.class, needs::ofHandOver, xa::handOver, (session, handOver, request, cause) -> {
            xa.abort(session.branch, cause);
            return decide(session, request, handOver);
        });
        on(XaCommand.Settle.class, needs::ofSettle, xa::settle, (session, settle, request, cause) -> {
            xa.abort(parts.branches.find(settle.id()), cause);
            return decide(session, request, settle);
        });
        on(XaCommand.Recover.class, (session, recover) -> xa.recover(session));
    }

    private void addReceiving(Consumers consumers) {
        // A fetch is only a claim and a demand.
        on(
                Command.Fetch.class,
                Commands::nothing,
                (session, fetch) -> null,
                (session, fetch, request, cause) -> new Event.Denied(cause.fault, cause.reason));
        on(
                Command.OpenConsumer.class,
                NeedEstimator::ofConsumer,
                done((session, open) -> consumers.open(session, open.consumer(), open.source())),
                Commands::fail);
        on(Command.CloseConsumer.class, done((session, close) -> consumers.close(session, close.consumer())));
        on(Command.Unsubscribe.class, done((session, command) -> consumers.unsubscribe(session, command.name())));
        on(Command.Browse.class, (session, browse) -> {
            // What has just fallen due is to be seen too.
            parts.housekeeping.run();
            return parts.browsers.browse(session, browse);
        });
    }

    private void addDialogs(DialogRequests dialogs) {
        on(
                Command.Declare.class,
                done((session, declare) ->
                        parts.catalogUpdates.declare(session.client.rights, declare.declaration(), declare.replace())));
        on(
                Command.Drop.class,
                done((session, drop) -> parts.catalogUpdates.drop(session.client.rights, drop.declaration())));
        on(Command.GetCatalog.class, parts.catalogUpdates::copyFor);
        on(
                Command.CheckBegin.class,
                done((session, check) -> parts.dialogSteps.checkBegin(session.client, check.begin(), check.broker())));
        on(Command.FindDialog.class, dialogs::find);
        on(Command.ListDialogs.class, dialogs::list);
        on(Command.Preview.class, Commands::nothing, this::preview, (session, preview, request, cause) -> {
            // It has no answer, and the next offer would be wrong without it.
            parts.forcedRollbacks.rollBack(session.work, cause);
            return null;
        });
    }

    /** A frame is answered by frames of its own. */
    private void addRoutes(NeedEstimator needs, Forwarding forwarding) {
        on(
                Command.Route.class,
                (session, route) ->
                        route.frame() instanceof RouteFrame.Batch batch && forwarding.expects(session.client, batch)
                                ? needs.ofBatch(route, batch)
                                : ResourceNeed.NOTHING,
                (session, route) -> {
                    forwarding.handle(session, route.frame());
                    return null;
                },
                (session, route, request, cause) -> {
                    forwarding.refuse(session.client, (RouteFrame.Batch) route.frame(), cause);
                    return null;
                });
    }

    private void addConnections(Connections connections, DestinationAccess destinations) {
        on(Command.CloseSession.class, done((session, close) -> connections.closeSession(session)));
        on(Command.SetClientId.class, done((session, set) -> connections.setClientId(session.client, set.id())));
        on(
                Command.CheckSend.class,
                done((session, check) -> destinations.checkSend(session.client, check.destination())));
        on(
                Command.CreateTemporary.class,
                done((session, create) -> destinations.createTemporary(session.client, create.destination())));
        on(
                Command.DeleteTemporary.class,
                done((session, delete) -> destinations.deleteTemporary(session.client, delete.destination())));
        on(Command.Ping.class, this::ping);
        // Where these belong, they are dealt with before they come to this table.
        List.<Class<? extends Command>>of(
                        Command.Hello.class,
                        Command.Locate.class,
                        Command.Manage.class,
                        Command.OpenSession.class,
                        Command.ConfirmRefusal.class,
                        Command.Acknowledge.class,
                        DiscardedCommand.class)
                .forEach(kind -> on(kind, Commands::outOfPlace));
    }

    /** Claiming again does nothing, unless a request that was ahead in the line has made a demand since. */
    ResourceNeed claimAndEstimate(Session session, Command command) {
        if (command instanceof Command.Claim claim) {
            parts.waiters.withdraw(session);
            parts.outstandingOffers.claim(session, claim.taken());
        }
        return cases.of(command).need.apply(session, command);
    }

    /** For a request of a session that is not open. */
    void executeWithoutSession(Client client, Request request) {
        try {
            if (!client.isAdmitted()) {
                throw new Refusal(Fault.PROTOCOL, "A connection starts with a greeting, and waits for its answer");
            }
            if (!(request.command() instanceof Command.OpenSession open)) {
                throw new Refusal(Fault.PROTOCOL, "Session " + request.session() + " is not open");
            }
            parts.connections.openSession(client, request.session(), open);
        } catch (Refusal refusal) {
            parts.connections.dismiss(client, refusal.fault, refusal.reason);
        }
    }

    void execute(Session session, Request request, ResourceNeed need) {
        if (request.command() instanceof XaCommand.HandOver && need.memoryBytes() > 0) {
            parts.branches.reserveMemory(requireNonNull(session.branch).transaction, need.memoryBytes());
        }
        finish(session, request, decide(session, request.id(), request.command()));
    }

    void refuse(Session session, Request request, Refusal cause) {
        finish(
                session,
                request,
                cases.of(request.command()).refuser.refuse(session, request.command(), request.id(), cause));
    }

    private @Nullable Event decide(Session session, long request, Command command) {
        session.lastRequest = request;
        try {
            return cases.of(command).decider.decide(session, command);
        } catch (Refusal refusal) {
            if (refusal.fault != Fault.PROTOCOL) {
                return refusal.toAnswer();
            }
            parts.connections.dismiss(session.client, refusal.fault, refusal.reason);
            return null;
        }
    }

    /** Recalls and the next work go out ahead of the answer, so that the caller wakes once and finds nothing stale. */
    private void finish(Session session, Request request, @Nullable Event answer) {
        if (!request.command().actions().isEmpty()) {
            session.afterSends();
        }
        Demand demand = request.command() instanceof Command.Claim claim ? claim.demand() : null;
        if (demand != null && session.isOpen()) {
            followUps.add(() -> parts.dispatcher.demand(session, request.id(), demand));
        }
        if (answer != null) {
            followUps.add(() -> outbox.send(session, request.id(), answer));
        }
    }

    private @Nullable Event preview(Session session, Command.Preview preview) {
        preview.steps().forEach(step -> LimitChecks.check(step, session.client.peer.limits()));
        preview.steps().forEach(step -> parts.previews.show(session, step));
        return null;
    }

    private @Nullable Event ping(Session session, Command.Ping ping) {
        if (ping.clockMillis() == 0) {
            return DONE;
        }
        session.client.clockBehindMillis = parts.scheduler.timers.wallMillis() - ping.clockMillis();
        return null;
    }

    /** For a command that needs no room. */
    private <C extends Command> void on(Class<C> kind, Decider<C> decider) {
        on(kind, Commands::nothing, decider, Commands::fail);
    }

    private <C extends Command> void on(
            Class<C> kind, BiFunction<Session, C, ResourceNeed> need, Decider<C> decider, Refuser<C> refuser) {
        table.put(
                kind,
                new Handling(
                        (session, command) -> need.apply(session, kind.cast(command)),
                        (session, command) -> decider.decide(session, kind.cast(command)),
                        (session, command, request, cause) ->
                                refuser.refuse(session, kind.cast(command), request, cause)));
    }

    private static <C> Decider<C> done(BiConsumer<Session, C> action) {
        return (session, command) -> {
            action.accept(session, command);
            return DONE;
        };
    }

    private static ResourceNeed nothing(Session session, Command command) {
        return ResourceNeed.NOTHING;
    }

    private static Event fail(Session session, Command command, long request, Refusal cause) {
        return cause.toAnswer();
    }

    private static Event outOfPlace(Session session, Command command) {
        throw new Refusal(
                Fault.PROTOCOL,
                command instanceof Command.OpenSession
                        ? "Session " + session.number + " is already open"
                        : "A connection has only one greeting");
    }
}
