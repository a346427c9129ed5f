package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the configured routes into force. A route that differs from the recorded one waits, and the recorded one stays in
 * force, until each broker that its groups may be on has said that it has none which would move.
 */
public final class RouteChanges {
    private static final Logger LOG = LoggerFactory.getLogger(RouteChanges.class);
    private static final long REVIEW_MILLIS = 1000;

    /** One round of questions about a changed route. It counts only if no group has been sent anywhere by the old one since. */
    private static final class Survey {
        final long number;
        final long groupedUses;

        /** A broker is asked once it has confirmed the messages up to this id. */
        final long lastId;

        final Set<String> asked = new HashSet<>();
        final Set<String> clear = new HashSet<>();

        Survey(long number, long groupedUses, long lastId) {
            this.number = number;
            this.groupedUses = groupedUses;
            this.lastId = lastId;
        }
    }

    private final Store store;
    private final Timers timers;
    private final Placement placement;
    private final RouteLinks links;
    private final MovingGroups movingGroups;
    private final Runnable onChange;
    private final Timers.Timer nextReview = new Timers.Timer(this::review);
    private final Map<String, Survey> surveys = new HashMap<>();

    /** Why each route that is to change has not, by pattern. */
    private final Map<String, String> obstacles = new HashMap<>();

    private long lastSurvey;

    RouteChanges(
            Scheduler scheduler, Placement placement, RouteLinks links, MovingGroups movingGroups, Runnable onChange) {
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.placement = placement;
        this.links = links;
        this.movingGroups = movingGroups;
        this.onChange = onChange;
    }

    /** The routes as they are to become. One that is to go has no brokers. */
    public List<Route> pending() {
        List<Route> inForce = store.remotes.routes();
        List<Route> configured = placement.settings.routes();
        Set<String> patterns = configured.stream().map(Route::pattern).collect(Collectors.toSet());
        return Stream.concat(
                        configured.stream().filter(route -> !inForce.contains(route)),
                        inForce.stream()
                                .filter(route -> !patterns.contains(route.pattern()))
                                .map(route -> new Route(route.pattern(), List.of())))
                .toList();
    }

    public @Nullable String obstacleTo(String pattern) {
        return obstacles.get(pattern);
    }

    /** Brings a pending route into force, whatever becomes of its groups. */
    public void apply(Route route) {
        store.record(new RouteChange.RouteSet(route), Store.Durability.SYNCED);
        obstacles.remove(route.pattern());
        surveys.clear();
        links.announceLayouts();
        onChange.run();
    }

    /** A survey that has found a group, or lost an answer, begins again. */
    void review() {
        List<Route> pending = store.settings.featureLevel() < FeatureLevel.ROUTES ? List.of() : pending();
        for (Route route : pending) {
            Survey survey = surveys.get(route.pattern());
            if (survey != null && !survey.clear.containsAll(survey.asked)) {
                surveys.remove(route.pattern());
            }
            advance(route);
        }
        if (!pending.isEmpty() && !pending().isEmpty()) {
            timers.set(nextReview, REVIEW_MILLIS);
        }
    }

    void answer(RouteLink link, RouteFrame.GroupQuery query) {
        if (query.brokers().isEmpty()) {
            throw new Refusal(Fault.PROTOCOL, "A route has no brokers");
        }
        int place = query.brokers().indexOf(requireNonNull(store.settings.identity()));
        GroupKey group = movingGroups.find(
                query.pattern(), query.except(), place, query.brokers().size(), link.client.rights);
        link.send(new RouteFrame.GroupAnswer(query.number(), group));
    }

    void onAnswer(RouteLink link, RouteFrame.GroupAnswer answer) {
        for (Route route : pending()) {
            Survey survey = surveys.get(route.pattern());
            if (survey == null || survey.number != answer.number()) {
                continue;
            }
            if (answer.group() != null) {
                noteObstacle(
                        route,
                        "the broker " + Text.quote(link.name()) + " has the " + answer.group() + ", which would move");
            } else {
                survey.clear.add(link.name());
                advance(route);
            }
        }
    }

    private void advance(Route route) {
        List<Route> replaced = replacedBy(route);
        long uses = placement.groupedUsesOf(replaced);
        Survey survey = surveys.get(route.pattern());
        if (survey == null || survey.groupedUses != uses) {
            survey = new Survey(++lastSurvey, uses, store.backlog.lastId());
            surveys.put(route.pattern(), survey);
        }
        List<String> brokers =
                route.brokers().isEmpty() ? placement.configuredBrokersOf(route.pattern()) : route.brokers();
        List<String> narrower = store.remotes.routes().stream()
                .map(Route::pattern)
                .filter(pattern -> specificityOf(pattern) > specificityOf(route.pattern()))
                .toList();
        GroupKey group =
                movingGroups.find(route.pattern(), narrower, brokers.indexOf(Route.LOCAL), brokers.size(), Rights.ALL);
        if (group != null) {
            surveys.remove(route.pattern());
            noteObstacle(route, "this broker has the " + group + ", which would move");
            return;
        }
        boolean isClear = true;
        for (String remote : replaced.stream()
                .flatMap(old -> old.brokers().stream())
                .distinct()
                .toList()) {
            if (hasBeenUsed(remote) && !survey.clear.contains(remote)) {
                isClear = false;
                ask(
                        remote,
                        route,
                        survey,
                        new RouteFrame.GroupQuery(
                                survey.number, route.pattern(), narrower, placement.identitiesOf(brokers, remote)));
            }
        }
        if (isClear) {
            LOG.info("The route {} now leads to {}", Text.quote(route.pattern()), String.join(", ", brokers));
            apply(route);
        }
    }

    private void ask(String remote, Route route, Survey survey, RouteFrame.GroupQuery query) {
        RouteLink link = links.findResumed(remote);
        if (link == null) {
            noteObstacle(
                    route,
                    "the broker " + Text.quote(remote) + " must be asked about its groups, and is not connected");
        } else if (requireNonNull(link.forwarder).oldestId() <= survey.lastId) {
            noteObstacle(route, "messages are still waiting for the broker " + Text.quote(remote));
        } else if (survey.asked.add(remote)) {
            link.send(query);
        }
    }

    /** The route of the same pattern or, if there is none, the wider ones that it may take names from. */
    private List<Route> replacedBy(Route route) {
        List<Route> inForce = store.remotes.routes();
        List<Route> same = inForce.stream()
                .filter(old -> old.pattern().equals(route.pattern()))
                .toList();
        DestinationPattern added = new DestinationPattern(route.pattern());
        return !same.isEmpty()
                ? same
                : inForce.stream()
                        .filter(old -> specificityOf(old.pattern()) <= added.specificity()
                                && added.mayOverlap(new DestinationPattern(old.pattern())))
                        .toList();
    }

    private boolean hasBeenUsed(String name) {
        RemoteBrokers.Remote remote = store.remotes.find(name);
        return remote != null
                && (remote.queue.messages() > 0 || !remote.positions().equals(StreamPositions.START));
    }

    private void noteObstacle(Route route, String obstacle) {
        if (obstacles.put(route.pattern(), RemoteErrors.shorten(obstacle)) == null) {
            LOG.warn(
                    "The change to the route {} is not yet in force, because {}. parley routes shows its progress",
                    Text.quote(route.pattern()),
                    Text.escape(obstacle));
        }
    }

    private static long specificityOf(String pattern) {
        return new DestinationPattern(pattern).specificity();
    }
}
