package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.Location;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.Traffic;
import io.parley.broker.selector.Selector;
import io.parley.protocol.Address;
import io.parley.protocol.GroupKey;
import io.parley.protocol.message.Headers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queues and their messages. Only {@link Store} changes what lasts here; the rest of the engine moves messages about. */
final class Backlog {
    final Footprint footprint = new Footprint();
    final Roster<Group> withState = new Roster<>();

    /** See {@link Group#number}. */
    long nextGroupNumber;

    private final Map<Address, Queue> queues = new HashMap<>();
    private final EntryIndex entries = new EntryIndex();
    private final Contents contents;
    private final Schedule schedule;
    private final Agenda agenda;
    private final Function<String, QueuePolicy> policies;
    private long lastId;
    private Traffic deletedTraffic = Traffic.NONE;

    Backlog(Contents contents, Schedule schedule, Agenda agenda, Function<String, QueuePolicy> policies) {
        this.contents = contents;
        this.schedule = schedule;
        this.agenda = agenda;
        this.policies = policies;
    }

    /** The queue of that name, made on first use. */
    Queue queue(Address address) {
        Queue queue = queues.get(address);
        return queue != null ? queue : create(address, address.kind() == Address.Kind.QUEUE, address.name());
    }

    /** Makes a queue with the policy that is configured for that destination. */
    Queue create(Address address, boolean durable, String destination) {
        Queue queue = new Queue(address, durable, policies.apply(destination), agenda, footprint);
        footprint.count(queue, 1);
        queues.put(address, queue);
        return queue;
    }

    /** Messages that a session has received stay with it, and vanish when it settles. */
    void delete(Address address) {
        Queue queue = queues.remove(address);
        if (queue != null) {
            queue.deleted = true;
            queue.waiting().forEach(this::remove);
            schedule.delayedIn(queue).forEach(this::remove);
            queue.groups.values().toList().forEach(group -> setState(group, Location.NONE));
            footprint.count(queue, -1);
            deletedTraffic = deletedTraffic.plus(queue.traffic());
        }
    }

    @Nullable
    Queue findQueue(Address address) {
        return queues.get(address);
    }

    @Nullable
    Group findGroup(GroupKey key) {
        Queue queue = queues.get(key.queue());
        return queue == null ? null : queue.groups.get(key.id());
    }

    @Nullable
    Entry findEntry(long id) {
        return entries.get(id);
    }

    @Nullable
    Entry entryAfter(long id) {
        return entries.after(id);
    }

    /** It may be another queue's, but none of this one's is left out. */
    @Nullable
    Entry entryAfter(long id, Queue queue) {
        return entries.after(id, queue);
    }

    Collection<Queue> queues() {
        return queues.values();
    }

    Traffic traffic() {
        return queues.values().stream().map(Queue::traffic).reduce(deletedTraffic, Traffic::plus);
    }

    /** What a replay has counted happened before this start. */
    void forgetTraffic() {
        deletedTraffic = Traffic.NONE;
        queues.values().forEach(Queue::forgetTraffic);
    }

    long lastId() {
        return lastId;
    }

    long newId() {
        return ++lastId;
    }

    /** Returns the base that the ids follow. */
    long reserveIds(int count) {
        lastId += count;
        return lastId - count;
    }

    /** Keeps new messages from getting these ids, though the messages that had them did not outlive a restart. */
    void retireIds(long[] ids) {
        for (long id : ids) {
            lastId = Math.max(lastId, id);
        }
    }

    /** Where a message goes, unless that has been deleted since it was sent. */
    @Nullable
    Queue target(Address address) {
        return address.kind() == Address.Kind.QUEUE ? queue(address) : queues.get(address);
    }

    /** Undoes their receipt. */
    void putBack(List<Entry> received) {
        for (Entry entry : received) {
            entry.group.queue.rolledBack++;
            enqueue(entry);
            entry.group.announce(entry.rank());
        }
    }

    void add(Entry entry) {
        lastId = Math.max(lastId, entry.id);
        entries.add(entry);
        footprint.count(entry, 1);
        contents.count(entry, 1);
        entry.group.messages++;
        entry.group.queue.countIn(entry);
        Endpoint endpoint = entry.endpoint();
        if (endpoint != null) {
            endpoint.add(entry);
        }
        if (entry.extras().dueMillis() != 0) {
            schedule.delay(entry);
        } else {
            enqueue(entry);
            entry.group.announce(entry.rank());
        }
    }

    /** Puts a message in its place in line. The caller then reschedules its group. */
    void enqueue(Entry entry) {
        Queue queue = entry.group.queue;
        if (queue.deleted) {
            remove(entry);
            return;
        }
        entry.moveTo(Entry.Place.WAITING);
        entry.group.lane.add(entry);
        schedule.watch(entry);
        if (entry.extras().part() != null && entry.part().isOrphan()) {
            agenda.orphan(entry);
        }
        if (!queue.selections.isEmpty()) {
            Headers headers = null;
            for (View view : queue.selections.values()) {
                if (entry.id <= view.triedThrough) {
                    headers = headers == null ? headersOf(entry) : headers;
                    view.consider(entry, headers);
                }
            }
        }
    }

    void remove(Entry entry) {
        Group group = entry.group;
        entries.remove(entry);
        footprint.count(entry, -1);
        contents.count(entry, -1);
        schedule.forget(entry);
        group.messages--;
        group.queue.countOut(entry);
        if (entry.place() == Entry.Place.WAITING) {
            group.dequeue(entry, Entry.Place.GONE);
        }
        entry.moveTo(Entry.Place.GONE);
        Endpoint endpoint = entry.endpoint();
        if (endpoint != null) {
            endpoint.remove(entry);
            agenda.considerEnding(endpoint);
        }
        absolve(entry);
        group.reschedule();
    }

    void setState(Group group, long location) {
        if (group.stateLocation == Location.NONE && location != Location.NONE) {
            withState.add(group);
        } else if (group.stateLocation != Location.NONE && location == Location.NONE) {
            withState.remove(group);
        }
        contents.replace(group.stateLocation, location);
        group.stateLocation = location;
        group.reschedule();
    }

    void relocate(Entry entry, long location) {
        contents.replace(entry.location, location);
        entry.location = location;
    }

    /** Moves a message to another group of its queue, where it is as old as it was. */
    void regroup(Entry entry, Group target) {
        Group source = entry.group;
        boolean waiting = entry.place() == Entry.Place.WAITING;
        if (waiting) {
            source.dequeue(entry, Entry.Place.WITHHELD);
        }
        source.messages--;
        target.messages++;
        entry.group = target;
        if (waiting) {
            enqueue(entry);
        }
        source.reschedule();
        target.reschedule();
    }

    /** Lets a group go on, if this message, which is leaving it, is what held it back. */
    static void absolve(Entry entry) {
        Group group = entry.group;
        if (group.culprit == entry) {
            group.culprit = null;
            setParked(group, false);
            endDelay(group);
        }
    }

    /** The view for a new consumer. */
    View openView(Queue queue, @Nullable Selector selector) {
        View view = selector == null ? queue.view : queue.selections.get(selector);
        if (view == null) {
            view = new View(queue, selector);
            queue.selections.put(requireNonNull(selector), view);
        }
        view.consumers++;
        queue.consumers++;
        return view;
    }

    void closeView(View view) {
        view.queue.consumers--;
        if (--view.consumers == 0 && view.selector != null) {
            view.queue.selections.remove(view.selector);
            view.close();
        }
    }

    /** A message as a selector sees it. */
    Headers headersOf(Entry entry) {
        Headers headers = Contents.headersOf(contents.of(entry));
        if (!entry.extras().properties().isEmpty()) {
            headers.properties().putAll(entry.extras().properties());
        }
        return headers;
    }

    static void endDelay(Group group) {
        group.endDelay();
        group.announce(group.lane.first() == null ? Long.MAX_VALUE : group.lane.rank());
    }

    static void setParked(Group group, boolean parked) {
        group.parked = parked;
        if (parked) {
            group.queue.parked.add(group);
        } else {
            group.queue.parked.remove(group);
        }
    }
}
