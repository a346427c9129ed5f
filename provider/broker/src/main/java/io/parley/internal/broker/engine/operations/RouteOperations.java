package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.Page;
import io.parley.broker.routes.RemoteStatus;
import io.parley.broker.routes.RouteStatus;
import io.parley.internal.broker.engine.forwarding.Forwarding;
import io.parley.internal.broker.engine.forwarding.RemoteErrors;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.protocol.Text;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator sees of routes and other brokers, and does when they cannot go on by themselves. */
public final class RouteOperations {
    private final Store store;
    private final Placement placement;
    private final RouteSettings settings;
    private final Forwarding forwarding;
    private final QueueQueries queues;

    RouteOperations(EngineParts parts, QueueQueries queues) {
        this.store = parts.store;
        this.placement = parts.placement;
        this.settings = parts.placement.settings;
        this.forwarding = parts.forwarding;
        this.queues = queues;
    }

    public List<RouteStatus> routes() {
        Map<String, List<String>> inForce = byPattern(store.remotes.routes());
        Map<String, List<String>> configured = byPattern(settings.routes());
        Map<String, RemoteStatus> remotes = new HashMap<>();
        return Stream.concat(inForce.keySet().stream(), configured.keySet().stream())
                .distinct()
                .sorted()
                .map(pattern -> status(
                        pattern,
                        inForce.getOrDefault(pattern, List.of()),
                        configured.getOrDefault(pattern, List.of()),
                        remotes))
                .toList();
    }

    public Page<RemoteStatus> remotes(@Nullable String after, int limit) {
        Stream<String> names = Stream.concat(
                settings.brokers().stream(),
                store.remotes.all().stream().map(remote -> remote.terms().name()));
        return Pages.byKey(names, name -> name, after, limit).map(this::status);
    }

    /** Says where the group lives and how forwarding there is going, or gives null if it lives here. */
    public @Nullable String explainHomeOf(Rights rights, GroupKey group) {
        String home = placement.otherHomeOf(group);
        String name = placement.remoteHomeOf(group);
        if (home == null || name == null) {
            return home == null ? null : "It lives on " + home + ".";
        }
        RemoteStatus remote = status(name);
        // An error may name any queue.
        boolean showsError = rights.allows(Rights.Right.MANAGE, Rights.WHOLE_BROKER);
        return "It lives on " + home + ", which is " + (remote.connected() ? "" : "not ")
                + "connected. Messages waiting for that broker: " + remote.depth()
                + remote.oldestAge()
                        .map(age -> ", the oldest for " + Text.duration(age))
                        .orElse("") + "."
                + remote.lastError()
                        .filter(error -> showsError)
                        .map(error -> " The last error was: " + Text.escape(error))
                        .orElse("");
    }

    public boolean apply(String pattern) {
        if (store.settings.featureLevel() < FeatureLevel.ROUTES) {
            return false;
        }
        Optional<Route> pending = forwarding.routeChanges.pending().stream()
                .filter(route -> route.pattern().equals(pattern))
                .findFirst();
        pending.ifPresent(forwarding.routeChanges::apply);
        return pending.isPresent();
    }

    public boolean reset(String name) {
        RemoteBrokers.Remote remote = store.remotes.find(name);
        if (remote != null) {
            forwarding.reset(remote);
        }
        return remote != null;
    }

    private RouteStatus status(
            String pattern, List<String> to, List<String> configured, Map<String, RemoteStatus> known) {
        List<RemoteStatus> remotes = to.stream()
                .filter(name -> !name.equals(Route.LOCAL))
                .map(name -> known.computeIfAbsent(name, this::status))
                .toList();
        return new RouteStatus(
                pattern,
                to,
                configured,
                Optional.ofNullable(forwarding.routeChanges.obstacleTo(pattern)),
                remotes.stream().mapToLong(RemoteStatus::depth).sum(),
                remotes.stream().flatMap(remote -> remote.oldestAge().stream()).max(Comparator.naturalOrder()),
                remotes.stream()
                        .filter(remote -> remote.lastError().isPresent())
                        .max(Comparator.comparing(remote -> remote.lastErrorAt().orElseThrow()))
                        .map(remote -> remote.name() + ": " + remote.lastError().orElseThrow()));
    }

    private RemoteStatus status(String name) {
        Optional<RemoteBrokers.Remote> remote = Optional.ofNullable(store.remotes.find(name));
        Optional<RemoteErrors.LastError> error = Optional.ofNullable(forwarding.errors.of(name));
        return new RemoteStatus(
                name,
                remote.map(found -> found.terms().identity()).map(UUID::toString),
                remote.map(found -> found.terms().user()),
                forwarding.isConnected(name),
                remote.map(found -> found.queue.messages()).orElse(0L),
                remote.flatMap(found -> queues.details(found.queue.address).oldestAge()),
                remote.map(RemoteBrokers.Remote::dialogCount).orElse(0),
                error.map(RemoteErrors.LastError::text),
                error.map(found -> Instant.ofEpochMilli(found.atMillis())));
    }

    private static Map<String, List<String>> byPattern(List<Route> routes) {
        return routes.stream().collect(Collectors.toMap(Route::pattern, Route::brokers));
    }
}
