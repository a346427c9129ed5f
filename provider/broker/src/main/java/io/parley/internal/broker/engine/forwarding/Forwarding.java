package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.transactions.SendRouter;
import io.parley.internal.broker.engine.transactions.Settlements;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.RouteFrame;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The way in to this package. It passes each frame of another broker's to the part that deals with it. */
public final class Forwarding {
    public final RemoteErrors errors;
    public final RouteChanges routeChanges;
    private final Store store;
    private final RouteSettings settings;
    private final RouteLinks links;
    private final BatchReceiver receiver;
    private final RemoteResets resets;

    /** Runs {@code onRouteChange} whenever other routes have come into force. */
    public Forwarding(
            Scheduler scheduler,
            Outbox outbox,
            DestinationAccess destinations,
            Placement placement,
            SendRouter router,
            Settlements settlements,
            XaBranchTable branches,
            RandomGenerator random,
            Runnable onRouteChange) {
        store = scheduler.store;
        settings = placement.settings;
        errors = new RemoteErrors(store, scheduler.timers, placement.settings);
        links = new RouteLinks(scheduler, outbox, placement, errors, random);
        receiver = new BatchReceiver(scheduler, destinations, placement, router, settlements);
        resets = new RemoteResets(scheduler, outbox, placement.settings, links, errors);
        routeChanges = new RouteChanges(scheduler, placement, links, new MovingGroups(store, branches), onRouteChange);
    }

    /** Called when the engine begins to lead, and when the feature level has risen. */
    public void start() {
        Stream.concat(
                        store.remotes.routes().stream().flatMap(route -> route.brokers().stream()),
                        store.remotes.all().stream()
                                .filter(remote -> !remote.terms().dials() && remote.queue.messages() > 0)
                                .map(remote -> remote.terms().name()))
                .filter(name -> !name.equals(Route.LOCAL) && !settings.brokers().contains(name))
                .forEach(name -> errors.note(name, "The configuration does not say where it is, so its messages wait"));
        routeChanges.review();
        resets.step();
    }

    /** Called when the engine is thrown away. */
    public void close() {
        links.discard();
    }

    public boolean hasLinks() {
        return !links.isEmpty();
    }

    public boolean isConnected(String remote) {
        return links.findResumed(remote) != null;
    }

    /** Called at each pass of the broker's thread. */
    public void onPass() {
        for (RouteLink link : links.all()) {
            if (link.client.gone) {
                links.end(link);
            } else if (link.forwarder != null) {
                link.forwarder.send();
            }
        }
    }

    /** Takes over a connection that this broker has made to another. */
    public void open(Client client, String remote, Event.Welcome welcome) {
        links.open(client, remote, welcome);
    }

    public void reset(RemoteBrokers.Remote remote) {
        resets.begin(remote);
    }

    /** Whether the batch would be stored if there were room, and not just ignored. */
    public boolean expects(Client client, RouteFrame.Batch batch) {
        RouteLink link = links.of(client);
        return link != null && receiver.isNext(link, batch);
    }

    public void handle(Session session, RouteFrame frame) {
        RouteLink link = links.of(session.client);
        if (frame instanceof RouteFrame.Open open) {
            links.accept(session.client, open);
            resetReplaced(session.client, open.replaces());
        } else if (link == null) {
            // Its link has been ended, and its connection is about to close.
            return;
        } else if (frame instanceof RouteFrame.Resume resume) {
            links.resume(link, resume);
            routeChanges.review();
        } else if (link.forwarder == null) {
            throw new Refusal(Fault.PROTOCOL, "A link between brokers begins with their positions");
        } else if (frame instanceof RouteFrame.Batch batch) {
            receive(link, session, batch);
        } else if (frame instanceof RouteFrame.Verdict verdict) {
            link.forwarder.onVerdict(verdict);
        } else if (frame instanceof RouteFrame.Layouts layouts) {
            link.setLayouts(layouts.routes());
        } else if (frame instanceof RouteFrame.GroupQuery query) {
            routeChanges.answer(link, query);
        } else {
            routeChanges.onAnswer(link, (RouteFrame.GroupAnswer) frame);
        }
    }

    /** Answers a batch that was not let in, for want of room or because one of its bodies is invalid. */
    public void refuse(Client client, RouteFrame.Batch batch, Refusal cause) {
        if (expects(client, batch)) {
            requireNonNull(links.of(client))
                    .send(
                            cause.action == Refusal.NO_ACTION
                                    ? new RouteFrame.Deferred(cause.reason)
                                    : new RouteFrame.Refused(List.of(new RouteFrame.Objection(
                                            batch.labels().get(cause.action).id(), cause.reason))));
        }
    }

    private void receive(RouteLink link, Session session, RouteFrame.Batch batch) {
        try {
            if (receiver.isNext(link, batch)) {
                link.send(receiver.receive(link, session, batch));
            }
        } catch (Refusal refusal) {
            refuse(link.client, batch, refusal);
        }
    }

    private void resetReplaced(Client client, @Nullable UUID streams) {
        RemoteBrokers.Remote replaced = streams == null ? null : store.remotes.find(RemoteTerms.nameOf(streams));
        if (replaced != null
                && !replaced.terms().resetting()
                && Objects.equals(replaced.terms().user(), client.rights.user().orElse(null))) {
            resets.begin(replaced);
        }
    }
}
