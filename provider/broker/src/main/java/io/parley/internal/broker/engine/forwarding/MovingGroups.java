package io.parley.internal.broker.engine.forwarding;

import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for a group of this broker's that would have another home if a route changed. */
final class MovingGroups {
    /** One search looks at about so many groups, shared among the queues. */
    private static final int MOST_GROUPS = 50_000;

    private static final int FEWEST_OF_A_QUEUE = 16;

    private final Store store;
    private final XaBranchTable branches;

    MovingGroups(Store store, XaBranchTable branches) {
        this.store = store;
        this.branches = branches;
    }

    /**
     * If there is none, the queues are free to take other homes from the next broker that sends to them.
     *
     * @param place this broker's among the route's new brokers, or -1
     * @param rights limit the search to the queues that the asker may send to
     */
    @Nullable
    GroupKey find(String pattern, List<String> except, int place, int brokers, Rights rights) {
        DestinationPattern changed = RouteLink.checkPattern(pattern);
        List<DestinationPattern> kept =
                except.stream().map(RouteLink::checkPattern).toList();
        Predicate<String> matches =
                name -> changed.matches(name) && kept.stream().noneMatch(other -> other.matches(name));
        Set<String> ofServices = store.settings.catalog().all().stream()
                .flatMap(declaration -> declaration instanceof Service service && matches.test(service.name())
                        ? Stream.of(service.queue())
                        : Stream.empty())
                .collect(Collectors.toSet());
        Predicate<Address> isAffected = queue -> queue.kind() == Address.Kind.QUEUE
                && (matches.test(queue.name()) || ofServices.contains(queue.name()))
                && rights.allows(Rights.Right.SEND, queue);
        List<StoredQueue> queues = store.backlog.queues().stream()
                .filter(queue -> isAffected.test(queue.address))
                .toList();
        for (StoredQueue queue : queues) {
            GroupKey group = Placement.findMisplaced(
                    queue, place, brokers, Math.max(FEWEST_OF_A_QUEUE, MOST_GROUPS / queues.size()));
            if (group != null) {
                return group;
            }
        }
        Optional<GroupKey> pending = branches.pendingEffects()
                .flatMap(effect -> Stream.ofNullable(groupSentTo(effect)))
                .filter(group -> isAffected.test(group.queue()))
                .findFirst();
        if (pending.isEmpty()) {
            queues.stream()
                    .flatMap(queue -> Stream.ofNullable(queue.homes()))
                    .forEach(homes -> store.record(homes.with(List.of()), Store.Durability.SYNCED));
        }
        return pending.orElse(null);
    }

    private static @Nullable GroupKey groupSentTo(Effect effect) {
        if (effect instanceof NewMessage message && message.group() != null) {
            return new GroupKey(message.queue(), message.group());
        } else if (effect instanceof Effect.Routed send && send.envelope().group() != null) {
            return new GroupKey(send.envelope().origin(), send.envelope().group());
        }
        return null;
    }
}
