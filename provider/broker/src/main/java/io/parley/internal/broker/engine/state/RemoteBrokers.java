package io.parley.internal.broker.engine.state;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.support.ShardedMap;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.Wire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes that are in force and the other brokers, and what each record does to them. */
public final class RemoteBrokers {
    private final NavigableMap<String, Remote> byName = new TreeMap<>();
    private final Set<Remote> resetting = new LinkedHashSet<>();
    private final Backlog backlog;

    /** By pattern. It is replaced at each change, so that what is derived from it can tell. */
    private List<Route> routes = List.of();

    RemoteBrokers(Backlog backlog) {
        this.backlog = backlog;
    }

    public List<Route> routes() {
        return routes;
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    public @Nullable Remote find(String name) {
        return byName.get(name);
    }

    public Collection<Remote> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /** One that has been given up and still has to be cleared, if there is any. */
    public @Nullable Remote firstResetting() {
        return resetting.isEmpty() ? null : resetting.iterator().next();
    }

    public StreamPositions positionsOf(String name) {
        Remote remote = byName.get(name);
        return remote == null ? StreamPositions.START : remote.positions;
    }

    /** Whether the message is in a transmission queue, and its broker may have stored it already. */
    public boolean mayHaveArrived(StoredMessage message) {
        StoredQueue queue = message.queue();
        return queue.isTransmission()
                && message.id <= positionsOf(queue.address.name()).sent().message();
    }

    /** The records that would rebuild the routes and the other brokers. */
    public List<Change> asRecords() {
        return Stream.<Change>concat(
                        routes.stream().map(RouteChange.RouteSet::new),
                        all().stream().map(remote -> new RouteChange.RemoteSet(remote.terms, remote.positions)))
                .toList();
    }

    void setRoute(Route route) {
        List<Route> next = new ArrayList<>(routes);
        next.removeIf(other -> other.pattern().equals(route.pattern()));
        if (!route.brokers().isEmpty()) {
            next.add(route);
        }
        next.sort(Comparator.comparing(Route::pattern));
        backlog.memory.addStored(heapBytes(next) - heapBytes(routes));
        routes = List.copyOf(next);
    }

    /** The broker of that name, which is made on first use. */
    Remote get(String name) {
        Remote remote = byName.get(name);
        if (remote == null) {
            Address address = new Address(Address.Kind.TRANSMISSION, name);
            // A salvage may have made the queue already.
            StoredQueue queue = backlog.findQueue(address);
            remote = new Remote(queue != null ? queue : backlog.create(address, true, name));
            byName.put(name, remote);
            backlog.memory.addStored(HeapEstimates.of(remote.terms));
        }
        return remote;
    }

    void set(RouteChange.RemoteSet change) {
        Remote remote = get(change.terms().name());
        backlog.memory.addStored(HeapEstimates.of(change.terms()) - HeapEstimates.of(remote.terms));
        remote.terms = change.terms();
        moveTo(remote, change.positions());
        resetting.remove(remote);
        if (remote.terms.resetting()) {
            resetting.add(remote);
        }
    }

    void drop(String name) {
        Remote remote = byName.remove(name);
        if (remote != null) {
            resetting.remove(remote);
            backlog.memory.addStored(-HeapEstimates.of(remote.terms));
            backlog.delete(remote.queue.address);
        }
    }

    /** Adds a message to the end of a broker's transmission queue. */
    void transmit(String name, Envelope envelope, long id, int priority, long expirationMillis, long location) {
        backlog.add(new StoredMessage(
                id,
                get(name).queue.anyGroup(),
                priority,
                location,
                true,
                StoredMessage.Extras.of(envelope, expirationMillis)));
    }

    void noteSent(RouteChange.Transmitted change) {
        Remote remote = get(change.remote());
        moveTo(
                remote,
                new StreamPositions(remote.positions.received(), remote.positions.confirmed(), change.position()));
    }

    void confirm(RouteChange.Confirmed change) {
        Remote remote = get(change.remote());
        moveTo(remote, new StreamPositions(remote.positions.received(), change.position(), remote.positions.sent()));
        for (long id : change.messages()) {
            remote.queue.acknowledged += backlog.remove(id) == null ? 0 : 1;
        }
    }

    void noteReceived(RouteChange.Received change) {
        Remote remote = get(change.remote());
        moveTo(remote, new StreamPositions(change.position(), remote.positions.confirmed(), remote.positions.sent()));
    }

    /** A new message must not get an id that counts as sent, even after a salvage has lost the records that used it. */
    private void moveTo(Remote remote, StreamPositions positions) {
        remote.positions = positions;
        backlog.retireIds(positions.confirmed().message(), positions.sent().message());
    }

    private static long heapBytes(List<Route> routes) {
        return Wire.sizeOf(
                routes,
                route -> HeapEstimates.ofRoute(route.pattern(), route.brokers().size()));
    }

    /** Another broker. */
    public static final class Remote {
        /** What waits for it, in the order of the commits. */
        public final StoredQueue queue;

        /** Those that have a side there, and have not been broken off. */
        final ShardedMap<UUID, StoredDialog> dialogs = new ShardedMap<>();

        private RemoteTerms terms;
        private StreamPositions positions = StreamPositions.START;

        private Remote(StoredQueue queue) {
            this.queue = queue;
            this.terms = RemoteTerms.unmet(queue.address.name(), null);
        }

        public RemoteTerms terms() {
            return terms;
        }

        public StreamPositions positions() {
            return positions;
        }

        public int dialogCount() {
            return dialogs.size();
        }

        /** They may change between two of them. */
        public Iterator<StoredDialog> dialogs() {
            return dialogs.values();
        }
    }
}
