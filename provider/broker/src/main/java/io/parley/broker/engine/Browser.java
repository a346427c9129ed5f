package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.Location;
import io.parley.broker.selector.Selector;
import io.parley.protocol.Delivery;
import io.parley.protocol.Event;
import io.parley.protocol.Limits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pages through the messages that a queue had when it was opened, in delivery order, less those that have since left. */
final class Browser {
    /** Bounds the work of one page when a selector matches little. */
    private static final int ENTRIES_PER_PAGE = 4 * Limits.OFFER_MESSAGES;

    /** Sorting a deeper queue would stall the broker, so it is shown oldest first, whatever the priorities. */
    private static final int MOST_SORTED = 50_000;

    private final Store store;
    private final Queue queue;
    private final @Nullable Selector selector;
    private final Iterator<Entry> entries;

    /** Starts small, since many callers look only at the first message. */
    private int pageMessages = 16;

    Browser(Store store, Queue queue, @Nullable Selector selector) {
        this.store = store;
        this.selector = selector;
        this.queue = queue;
        this.entries = queue.messages <= MOST_SORTED ? inDeliveryOrder(queue) : oldestFirst(store.backlog, queue);
    }

    private static Iterator<Entry> inDeliveryOrder(Queue queue) {
        List<Entry> all = queue.waiting();
        for (Offer offer : queue.offers) {
            offer.fetchedAhead().stream()
                    .filter(entry -> entry.group.queue == queue)
                    .forEach(all::add);
        }
        // A group goes by its highest priority, and keeps its order.
        Map<Group, Byte> priorities = new HashMap<>();
        all.forEach(entry -> priorities.merge(entry.group, entry.priority, (one, other) -> one > other ? one : other));
        all.sort(Comparator.comparingLong(entry -> Entry.rank(requireNonNull(priorities.get(entry.group)), entry.id)));
        return all.iterator();
    }

    /** Copies nothing, and may include other queues' messages. */
    private static Iterator<Entry> oldestFirst(Backlog backlog, Queue queue) {
        long lastId = backlog.lastId();
        Set<Entry> delivered = new HashSet<>();
        queue.offers.stream().filter(offer -> offer.demanded).forEach(offer -> delivered.add(offer.entries.get(0)));
        return Stream.iterate(
                        backlog.entryAfter(0, queue),
                        entry -> entry != null && entry.id <= lastId,
                        entry -> backlog.entryAfter(entry.id, queue))
                .filter(entry -> !delivered.contains(entry))
                .iterator();
    }

    Event.Page nextPage() {
        List<Delivery> page = new ArrayList<>();
        long bytes = 0;
        for (int seen = 0;
                entries.hasNext()
                        && seen < ENTRIES_PER_PAGE
                        && page.size() < pageMessages
                        && bytes < Limits.OFFER_BYTES;
                seen++) {
            Entry entry = entries.next();
            boolean offered = entry.place() == Entry.Place.OFFERED;
            if (entry.group.queue != queue || (!offered && entry.place() != Entry.Place.WAITING)) {
                continue;
            }
            if (selector != null && !selector.matches(store.backlog.headersOf(entry))) {
                // It had to be read all the same.
                bytes += Location.bytes(entry.location);
            } else {
                byte[] content = store.contents.of(entry);
                bytes += content.length;
                int count = offered ? entry.deliveries() : entry.deliveries() + 1;
                page.add(new Delivery(
                        Delivery.NO_CONSUMER,
                        count,
                        entry.durable,
                        null,
                        entry.extras().properties(),
                        content));
            }
        }
        pageMessages = Math.min(4 * pageMessages, Limits.OFFER_MESSAGES);
        return new Event.Page(page, entries.hasNext());
    }
}
