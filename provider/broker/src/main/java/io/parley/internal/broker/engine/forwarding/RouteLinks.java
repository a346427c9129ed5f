package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens and ends the links to other brokers, and lets none begin to forward unless both brokers' data fit together. */
final class RouteLinks {
    private static final String RESET = ". Nothing is forwarded until an operator runs parley reset-broker";

    private final Map<String, RouteLink> byName = new LinkedHashMap<>();
    private final Map<Client, RouteLink> byClient = new HashMap<>();
    private final Scheduler scheduler;
    private final Store store;
    private final Outbox outbox;
    private final Placement placement;
    private final RemoteErrors errors;
    private final RandomGenerator random;

    RouteLinks(Scheduler scheduler, Outbox outbox, Placement placement, RemoteErrors errors, RandomGenerator random) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.outbox = outbox;
        this.placement = placement;
        this.errors = errors;
        this.random = random;
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    List<RouteLink> all() {
        return List.copyOf(byName.values());
    }

    @Nullable
    RouteLink of(Client client) {
        return byClient.get(client);
    }

    /** The link to that broker, if it is forwarding. */
    @Nullable
    RouteLink findResumed(String name) {
        RouteLink link = byName.get(name);
        return link == null || link.forwarder == null || link.client.gone ? null : link;
    }

    /** Stops counting what the links hold, since the engine is being thrown away. */
    void discard() {
        byName.values().stream()
                .flatMap(link -> Stream.ofNullable(link.forwarder))
                .forEach(Forwarder::discard);
    }

    /** This broker has dialled another. */
    void open(Client client, String name, Event.Welcome welcome) {
        RemoteBrokers.Remote known = store.remotes.find(name);
        RemoteTerms terms = known == null ? RemoteTerms.unmet(name, null) : known.terms();
        String fault = whyNotOpen(terms, welcome);
        if (fault != null) {
            errors.note(name, fault);
            outbox.whenDurable(client.peer::close);
            return;
        }
        if (!welcome.broker().equals(terms.identity())) {
            UUID streams = new UUID(random.nextLong(), random.nextLong());
            terms = new RemoteTerms(name, streams, terms.latestStreams(), welcome.broker(), null, false);
            store.record(new RouteChange.RemoteSet(terms, StreamPositions.START), Store.Durability.SYNCED);
            announceLayouts();
        }
        add(client, terms)
                .send(new RouteFrame.Open(
                        requireNonNull(terms.streams()), terms.replaced(), requireNonNull(store.settings.identity())));
    }

    /** Another broker has dialled this one. It is recorded only with its first batch, which shows that it has a right. */
    void accept(Client client, RouteFrame.Open open) {
        store.settings.checkLevel(FeatureLevel.ROUTES, "A route");
        String name = RemoteTerms.nameOf(open.streams());
        String user = client.rights.user().orElse(null);
        RemoteBrokers.Remote known = store.remotes.find(name);
        RouteLink earlier = byName.get(name);
        RemoteTerms before = known != null ? known.terms() : earlier != null ? earlier.terms : null;
        if (byClient.containsKey(client)) {
            throw new Refusal(Fault.PROTOCOL, "A connection carries one pair of streams");
        } else if (before != null && before.user() != null && !before.user().equals(user)) {
            throw new Refusal(
                    Fault.SECURITY,
                    "This broker's messages have been coming from another user. Log in as that user"
                            + " again, or run parley reset-broker");
        } else if (before != null && before.resetting()) {
            throw new Refusal(Fault.ILLEGAL_STATE, "An operator has reset this broker at the other" + RESET);
        }
        RemoteTerms terms = new RemoteTerms(name, open.streams(), null, open.broker(), user, false);
        if (known != null && !known.terms().equals(terms)) {
            // Users have been added since it first came, and from now on only this one may stand for it.
            store.record(new RouteChange.RemoteSet(terms, known.positions()), Store.Durability.SYNCED);
        }
        sendResume(add(client, terms));
    }

    void resume(RouteLink link, RouteFrame.Resume other) {
        if (link.forwarder != null) {
            throw new Refusal(Fault.PROTOCOL, "A link is resumed only once");
        }
        StreamPositions own = store.remotes.positionsOf(link.name());
        if (!link.terms.dials()) {
            sendResume(link);
        }
        if (own.isBehind(other.positions()) || other.positions().isBehind(own)) {
            String culprit = own.isBehind(other.positions()) ? "This broker" : "The other broker";
            errors.note(
                    link.name(),
                    culprit
                            + " does not have all that has passed between the two, so it has been restored from a backup, copied or reset"
                            + RESET);
            end(link);
            return;
        }
        link.forwarder =
                new Forwarder(scheduler, errors, link.name(), link::send, random.nextLong(), other.messageBytes());
        link.forwarder.resume(other.positions().received());
        if (!link.terms.dials()) {
            sendLayouts(link);
            placement.setReachable(link.name(), true);
        }
    }

    /** Tells the brokers that this one has dialled of a change in its routes, or in what it knows of their brokers. */
    void announceLayouts() {
        all().stream()
                .filter(link -> link.forwarder != null && !link.terms.dials())
                .forEach(this::sendLayouts);
    }

    /** Ends the link to that broker, if there is one. Nothing that is still on its way over it is then stored. */
    void end(String name) {
        RouteLink link = byName.get(name);
        if (link != null) {
            end(link);
        }
    }

    void end(RouteLink link) {
        byName.remove(link.name());
        byClient.remove(link.client);
        placement.setReachable(link.name(), false);
        link.close();
    }

    private @Nullable String whyNotOpen(RemoteTerms terms, Event.Welcome welcome) {
        UUID identity = welcome.broker();
        if (Math.min(welcome.featureLevel(), store.settings.featureLevel()) < FeatureLevel.ROUTES) {
            return "Routes need feature level " + FeatureLevel.ROUTES + " on both brokers";
        } else if (terms.resetting()) {
            return "It is being reset";
        } else if (identity.equals(store.settings.identity())) {
            return "Its URL leads back to this broker, or to a copy of its data. A route names this broker as local";
        } else if (!identity.equals(terms.identity())
                && !store.remotes.positionsOf(terms.name()).equals(StreamPositions.START)) {
            return "The broker that answers has other data than before, so it has been wiped or its URL is wrong"
                    + RESET;
        }
        return all().stream()
                .filter(other -> !other.terms.dials()
                        && !other.client.gone
                        && !other.name().equals(terms.name()))
                .filter(other -> identity.equals(other.terms.identity()))
                .findFirst()
                .map(other -> "Its URL leads to the same data as that of the broker " + Text.quote(other.name()))
                .orElse(null);
    }

    private RouteLink add(Client client, RemoteTerms terms) {
        end(terms.name());
        RouteLink link = new RouteLink(client, terms, outbox, store.memory);
        byName.put(terms.name(), link);
        byClient.put(client, link);
        return link;
    }

    private void sendResume(RouteLink link) {
        link.send(new RouteFrame.Resume(
                store.remotes.positionsOf(link.name()),
                link.client.peer.limits().messageBytes()));
    }

    private void sendLayouts(RouteLink link) {
        link.send(new RouteFrame.Layouts(store.remotes.routes().stream()
                .map(route ->
                        new RouteFrame.Layout(route.pattern(), placement.identitiesOf(route.brokers(), link.name())))
                .toList()));
    }
}
