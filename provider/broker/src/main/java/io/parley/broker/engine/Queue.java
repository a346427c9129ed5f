package io.parley.broker.engine;

import io.parley.broker.management.QueuePolicy;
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
    final Map<String, Group> groups = new HashMap<>();

    /** For each group id that sides of dialogs have chosen, the newest of them. */
    final Map<String, Endpoint> chosenGroups = new HashMap<>();

    final Set<Group> parked = new LinkedHashSet<>();
    final Set<Offer> offers = new LinkedHashSet<>();
    private final @Nullable Group[] ungrouped = new Group[Limits.HIGHEST_PRIORITY + 1];

    private final Footprint footprint;

    QueuePolicy policy;

    /** Whether an operator has set the policy, which then outlasts the configured one. */
    boolean policyStored;

    boolean stopped;
    boolean deleted;
    long messages;
    long delayed;

    /** A bit for each priority that it has had since it was last empty. */
    private int priorities;

    int consumers;
    int endpoints;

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
        priorities = (messages++ == 0 ? 0 : priorities) | 1 << entry.priority;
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
