package io.parley.broker.engine;

import io.parley.protocol.Fault;
import io.parley.protocol.GroupKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A unit of work: what a session has received and locked, and not yet settled. Sends and state come with the commit. */
final class Work {
    private static final int VIEWS_KEPT = 8;

    final Session session;
    final List<Entry> received = new ArrayList<>();
    final List<Group> locks = new ArrayList<>();

    /** The sides whose steps it has been shown, each with the group that it really is in. */
    final Map<Endpoint, String> previewed = new LinkedHashMap<>();

    /** Its own groups that have messages waiting. */
    private final Map<View, Heap<Lane>> ready = new HashMap<>();

    /** Why its next commit must fail. */
    @Nullable
    String doom;

    Work(Session session) {
        this.session = session;
    }

    Group heldGroup(Backlog backlog, GroupKey key) {
        Group group = backlog.findGroup(key);
        if (group != null && group.holder == this) {
            return group;
        }
        // A deleted queue's groups are known only to their holders.
        for (Group held : locks) {
            if (key.equals(held.key)) {
                return held;
            }
        }
        throw doom != null
                ? new Refusal(Fault.ROLLED_BACK, doom)
                : new Refusal(Fault.ILLEGAL_STATE, "This session no longer holds " + key);
    }

    Heap<Lane> ready(View view) {
        return ready.computeIfAbsent(view, unused -> new Heap<>());
    }

    /** Keeps a session that visits many queues from remembering them all. */
    void tidy() {
        if (ready.size() > VIEWS_KEPT) {
            ready.values().removeIf(Heap::isEmpty);
        }
    }
}
