package io.parley.internal.broker.engine.routing;

import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.protocol.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Chooses the broker for a send or a new dialog, and keeps a group from being made where it does not belong. */
public final class Placement {
    /** A route that is in force. */
    private static final class RouteInUse {
        final Route route;
        int turn;
        long groupedUses;

        RouteInUse(Route route) {
            this.route = route;
        }
    }

    public final RouteSettings settings;
    private final Store store;
    private final PatternTable<Route> configured;
    private final Set<String> reachable = new HashSet<>(Set.of(Route.LOCAL));
    private List<Route> compiled = List.of();
    private PatternTable<RouteInUse> inForce = new PatternTable<>(List.of(), unused -> "");

    public Placement(Store store, RouteSettings settings) {
        this.store = store;
        this.settings = settings;
        this.configured = new PatternTable<>(settings.routes(), Route::pattern);
    }

    /** Whether a route that is in force, or is about to be, matches the name. */
    public boolean mayRoute(String name) {
        return !isUnused() && (inForce().find(name) != null || configured.find(name) != null);
    }

    /** The brokers of the route that is in force for a queue's or a service's name, if there is one. */
    public @Nullable List<String> brokersOf(String name) {
        RouteInUse found = find(name);
        return found == null ? null : found.route.brokers();
    }

    /** The brokers that the configuration gives the name. */
    public List<String> configuredBrokersOf(String name) {
        Route route = configured.find(name);
        return route == null ? List.of(Route.LOCAL) : route.brokers();
    }

    /** The other broker that a message for this destination goes to, or null if it stays here. */
    public @Nullable String remoteFor(Address destination, @Nullable String group, @Nullable String deduplicationId) {
        if (isUnused() || destination.kind() != Address.Kind.QUEUE || (group != null && isOfOpenSide(group))) {
            return null;
        }
        RouteInUse found = find(destination.name());
        if (found == null && group != null) {
            checkLivesHere(new GroupKey(destination, group));
        }
        return found == null ? null : remoteOrNull(chooseIn(found, group, deduplicationId));
    }

    /** The other broker that a new dialog with this service goes to, or null if it stays here. */
    public @Nullable String remoteForDialog(String service, @Nullable String targetGroup) {
        RouteInUse found = find(service);
        return found == null ? null : remoteOrNull(chooseIn(found, targetGroup, null));
    }

    /** Refuses a group that would be new here, and has its home on another broker. */
    public void checkLivesHere(GroupKey group) {
        String home = isUnused() ? null : otherHomeOf(group);
        if (home != null && !exists(group)) {
            throw new Refusal(
                    Fault.ILLEGAL_STATE, "The " + group + " lives on " + home + ", so only a session there can use it");
        }
    }

    /** The other broker that this one's own route makes the group's home, if there is one. */
    public @Nullable String remoteHomeOf(GroupKey group) {
        RouteInUse found = inForce().find(group.queue().name());
        return found == null ? null : remoteOrNull(placeIn(found.route.brokers(), group.id()));
    }

    /** Names the other broker that is the group's home, for people to read, or gives null if it is this one. */
    public @Nullable String otherHomeOf(GroupKey group) {
        if (group.queue().kind() != Address.Kind.QUEUE || isNamedAfterSide(group.id())) {
            return null;
        } else if (inForce().find(group.queue().name()) != null) {
            String remote = remoteHomeOf(group);
            return remote == null ? null : "the broker " + Text.quote(remote);
        }
        StoredQueue queue = store.backlog.findQueue(group.queue());
        RouteChange.HomesSet homes = queue == null ? null : queue.homes();
        UUID home = homes == null ? null : placeIn(homes.brokers(), group.id());
        return home == null || home.equals(store.settings.identity())
                ? null
                : "another broker"
                        + (home.equals(RouteFrame.Layout.UNKNOWN) || home.equals(RouteFrame.Layout.REPLACED)
                                ? ""
                                : ", whose id is " + home);
    }

    /**
     * Finds a group of the queue that would live elsewhere if this broker had that place among so many. It looks at only
     * some of them, since a wrong place is wrong for at least half.
     */
    public static @Nullable GroupKey findMisplaced(StoredQueue queue, int place, int brokers, int most) {
        return queue.someGroupIds(most).stream()
                .filter(id -> !isNamedAfterSide(id) && Route.homeOf(id, brokers) != place)
                .findFirst()
                .map(id -> new GroupKey(queue.address, id))
                .orElse(null);
    }

    /** The identities of these brokers, for the one of that name, which must be able to find its own among them. */
    public List<UUID> identitiesOf(List<String> brokers, String reader) {
        return brokers.stream()
                .map(name -> Objects.requireNonNullElse(identityOf(name, reader), RouteFrame.Layout.UNKNOWN))
                .toList();
    }

    /** Grows whenever one of these routes places a message or a dialog by its group. */
    public long groupedUsesOf(List<Route> routes) {
        return inForce().values().stream()
                .filter(used -> routes.contains(used.route))
                .mapToLong(used -> used.groupedUses)
                .sum();
    }

    public void setReachable(String remote, boolean isReachable) {
        if (isReachable) {
            reachable.add(remote);
        } else {
            reachable.remove(remote);
        }
    }

    public static @Nullable String remoteOrNull(String broker) {
        return broker.equals(Route.LOCAL) ? null : broker;
    }

    public static <T> T placeIn(List<T> brokers, String group) {
        return brokers.get(Route.homeOf(group, brokers.size()));
    }

    private @Nullable UUID identityOf(String broker, String reader) {
        RemoteBrokers.Remote remote = store.remotes.find(broker);
        if (remote == null) {
            return broker.equals(Route.LOCAL) ? store.settings.identity() : null;
        }
        return remote.terms().replaced() == null || broker.equals(reader)
                ? remote.terms().identity()
                : RouteFrame.Layout.REPLACED;
    }

    private boolean exists(GroupKey group) {
        StoredQueue queue = store.backlog.findQueue(group.queue());
        return queue != null
                && (queue.findGroup(group.id()) != null
                        || !store.dialogs.of(queue, group.id(), 1).isEmpty());
    }

    private boolean isUnused() {
        return store.remotes.isEmpty()
                && store.remotes.routes().isEmpty()
                && settings.routes().isEmpty();
    }

    private @Nullable RouteInUse find(String name) {
        if (store.settings.featureLevel() < FeatureLevel.ROUTES && configured.find(name) != null) {
            store.settings.checkLevel(FeatureLevel.ROUTES, "A route");
        }
        return inForce().find(name);
    }

    @SuppressWarnings("ReferenceEquality") // The list is replaced at each change.
    private PatternTable<RouteInUse> inForce() {
        if (compiled != store.remotes.routes()) {
            compiled = store.remotes.routes();
            inForce = new PatternTable<>(compiled.stream().map(RouteInUse::new).toList(), used -> used.route.pattern());
        }
        return inForce;
    }

    private String chooseIn(RouteInUse used, @Nullable String group, @Nullable String deduplicationId) {
        if (group != null) {
            used.groupedUses++;
            return placeIn(used.route.brokers(), group);
        }
        // The repeats of a send must all meet the broker that remembers its id.
        return deduplicationId != null ? placeIn(used.route.brokers(), deduplicationId) : nextIn(used);
    }

    /** The brokers take turns. One that cannot be reached is passed over, unless none can. */
    private String nextIn(RouteInUse used) {
        List<String> brokers = used.route.brokers();
        for (int left = brokers.size(); ; left--) {
            used.turn = (used.turn + 1) % brokers.size();
            if (left == 0 || reachable.contains(brokers.get(used.turn))) {
                return brokers.get(used.turn);
            }
        }
    }

    /** Such a group lives wherever its side was made. */
    private static boolean isNamedAfterSide(String group) {
        return DialogHandle.parse(GroupKey.ownerOf(group)) != null;
    }

    private boolean isOfOpenSide(String group) {
        DialogHandle handle = DialogHandle.parse(group);
        return handle != null && store.dialogs.find(handle) != null;
    }
}
