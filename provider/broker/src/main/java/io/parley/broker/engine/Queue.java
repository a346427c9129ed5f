package io.parley.broker.engine;

import io.parley.broker.management.QueuePolicy;
import io.parley.protocol.Address;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Limits;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A queue: its groups, its policy, and the offers made from it. */
final class Queue {
    final Address address;
    final Agenda agenda;
    final View view = new View(this);
    final Map<String, Group> groups = new HashMap<>();
    final Set<Group> parked = new LinkedHashSet<>();
    final Set<Offer> offers = new LinkedHashSet<>();
    private final @Nullable Group[] ungrouped = new Group[Limits.HIGHEST_PRIORITY + 1];

    QueuePolicy policy = QueuePolicy.DEFAULT;
    boolean stopped;
    long messages;

    /** No outstanding offer has a message that ranks behind this. */
    long lastOfferedRank;

    /** The best rank that has become available since offers were last checked for being overtaken. */
    long overtakingRank = Long.MAX_VALUE;

    Queue(Address address, Agenda agenda) {
        this.address = address;
        this.agenda = agenda;
    }

    Group group(String id) {
        Group group = groups.get(id);
        if (group == null) {
            group = new Group(this, new GroupKey(address, id));
            groups.put(id, group);
        }
        return group;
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
}
