package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.RouteFrame.Layout;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Refuses what another broker has sent here by a route that this broker, or an earlier sender, would not have taken. */
final class RouteAgreement {
    private static final int SAMPLED_GROUPS = 256;

    private final Store store;
    private final Placement placement;

    RouteAgreement(Store store, Placement placement) {
        this.store = store;
        this.placement = placement;
    }

    /**
     * The first sender of a queue's groups settles where they live, unless this broker has a route of its own.
     *
     * @param name of the queue, or of the service that reads it
     */
    void check(RouteLink link, String name, Address queue, @Nullable String group) {
        List<String> own = placement.brokersOf(name);
        if (own != null && !own.contains(Route.LOCAL)) {
            throw refusal("It routes " + Text.quote(name) + " on to " + String.join(", ", own)
                    + ". A route must lead straight to its queue or service, so that no routes can form a loop");
        } else if (group == null) {
            return;
        }
        UUID self = requireNonNull(store.settings.identity());
        Layout layout = link.layoutOf(name);
        if (layout == null || !Placement.placeIn(layout.brokers(), group).equals(self)) {
            throw refusal(
                    "The sender's route for " + Text.quote(name) + " has changed, and the group now lives elsewhere");
        }
        if (own == null) {
            checkHomes(requireNonNull(link.terms.identity()), name, queue, layout.brokers());
        } else if (merge(placement.identitiesOf(own, Route.LOCAL), layout.brokers()) == null) {
            throw disagreement(name, "its own route");
        }
    }

    /** The first sender may change its list, which it does only once no group would move, or at an operator's word. */
    private void checkHomes(UUID sender, String name, Address queue, List<UUID> brokers) {
        StoredQueue stored = store.backlog.findQueue(queue);
        RouteChange.HomesSet known = stored == null ? null : stored.homes();
        if (known == null) {
            if (stored != null
                    && Placement.findMisplaced(stored, placeIn(brokers), brokers.size(), SAMPLED_GROUPS) != null) {
                throw refusal("Its queue " + queue + " has groups that the sender's route would put on another broker");
            }
            store.record(new RouteChange.HomesSet(queue, sender, brokers), Store.Durability.WRITTEN);
            return;
        }
        List<UUID> merged = known.brokers().equals(brokers) ? brokers : merge(known.brokers(), brokers);
        if (merged == null && !known.sender().equals(sender)) {
            throw disagreement(name, "another sender's route");
        } else if (!known.brokers().equals(merged)) {
            store.record(known.with(merged == null ? brokers : merged), Store.Durability.WRITTEN);
        }
    }

    private int placeIn(List<UUID> brokers) {
        return brokers.indexOf(requireNonNull(store.settings.identity()));
    }

    /** All that either list knows, or null if they contradict each other. */
    private @Nullable List<UUID> merge(List<UUID> first, List<UUID> second) {
        if (first.size() != second.size() || placeIn(first) != placeIn(second)) {
            return null;
        }
        List<UUID> merged = new ArrayList<>(first);
        for (int place = 0; place < merged.size(); place++) {
            UUID known = merged.get(place);
            UUID other = second.get(place);
            if (other.equals(Layout.REPLACED) || (known.equals(Layout.UNKNOWN) && !merged.contains(other))) {
                merged.set(place, other);
            } else if (!other.equals(known) && !other.equals(Layout.UNKNOWN) && !known.equals(Layout.REPLACED)) {
                return null;
            }
        }
        return List.copyOf(merged);
    }

    private static Refusal disagreement(String name, String otherRoute) {
        return refusal("The brokers disagree about the route for " + Text.quote(name) + ": " + otherRoute
                + " lists other brokers, or lists them in another order");
    }

    private static Refusal refusal(String reason) {
        return new Refusal(Fault.INVALID_DESTINATION, reason);
    }
}
