package io.parley.broker.engine;

import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.Traffic;
import io.parley.broker.selector.Selector;
import io.parley.protocol.Address;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where messages wait: a queue, a temporary queue or a subscription. */
final class Queue {
    final Address address;
    final boolean durable;
    final Agenda agenda;
    final View view = new View(this, null);
    final Map<Selector, View> selections = new LinkedHashMap<>();
    final ShardedMap<String, Group> groups = new ShardedMap<>();

    /** For each group id that sides of dialogs have chosen, the newest of them. */
    final Map<String, Endpoint> chosenGroups = new HashMap<>();

    final Set<Group> parked = new LinkedHashSet<>();
    final Set<Group> backingOff = new LinkedHashSet<>();
    final Set<Offer> offers = new LinkedHashSet<>();
    private final @Nullable Group[] ungrouped = new Group[Limits.HIGHEST_PRIORITY + 1];

    private final Footprint footprint;

    QueuePolicy policy;

    /** Whether an operator has set the policy, which then outlasts the configured one. */
    boolean policyStored;

    boolean stopped;
    boolean paused;
    boolean deleted;
    long messages;
    long delayed;

    /** A bit for each priority that it has had since it was last empty. */
    private int priorities;

    int consumers;
    int endpoints;

    /** The sessions whose last demand for the next group was of this queue. */
    int groupReaders;

    /** How many of its groups have a holder. */
    int held;

    long deadLetters;

    // Since the broker started.
    long enqueued;
    long acknowledged;
    long rolledBack;
    long deadLettered;

    /** No message that is due has a lower id. */
    long lowestId;

    /** The message whose age was asked for last, and when it was sent. */
    long datedId;

    long datedMillis;

    /** No outstanding offer has a message that ranks behind this. */
    long lastOfferedRank;

    /** The best rank that has become available since offers were last checked for being overtaken. */
    long overtakingRank = Long.MAX_VALUE;

    Queue(Address address, boolean durable, QueuePolicy policy, Agenda agenda, Footprint footprint) {
        this.footprint = footprint;
        this.address = address;
        this.durable = durable;
        this.policy = policy;
        this.agenda = agenda;
    }

    Group group(String id) {
        Group group = groups.get(id);
        if (group == null) {
            group = new Group(this, new GroupKey(address, id));
            groups.put(id, group);
            footprint.count(group, 1);
        }
        return group;
    }

    void countIn(Entry entry) {
        if (messages++ == 0) {
            priorities = 0;
            lowestId = entry.id;
        }
        priorities |= 1 << entry.priority;
        enqueued++;
        deadLetters += entry.isDeadLetter() ? 1 : 0;
    }

    void countOut(Entry entry) {
        messages--;
        deadLetters -= entry.isDeadLetter() ? 1 : 0;
    }

    Traffic traffic() {
        return new Traffic(enqueued, acknowledged, rolledBack, deadLettered);
    }

    void forgetTraffic() {
        enqueued = 0;
        acknowledged = 0;
        rolledBack = 0;
        deadLettered = 0;
    }

    /** Whether the oldest message is certain to rank first. */
    boolean hasOnePriority() {
        return Integer.bitCount(priorities) <= 1;
    }

    void forget(Group group) {
        if (groups.remove(group.key().id(), group)) {
            footprint.count(group, -1);
        }
    }

    Group groupFor(@Nullable String id, int priority) {
        if (id != null) {
            return group(id);
        }
        Group group = ungrouped[priority];
        if (group == null) {
            group = new Group(this, null);
            ungrouped[priority] = group;
        }
        return group;
    }

    /** Each group's waiting messages, oldest first. */
    List<Entry> waiting() {
        List<Entry> waiting = new ArrayList<>();
        for (Group group : ungrouped) {
            if (group != null) {
                group.lane.collect(waiting);
            }
        }
        groups.values().forEach(group -> group.lane.collect(waiting));
        return waiting;
    }
}
