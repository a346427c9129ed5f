package io.parley.broker.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A unit of work: what a session has received and locked, and not yet settled. Sends and state come with the commit. */
final class Work {
    private static final int VIEWS_KEPT = 8;

    final Session session;
    final List<Entry> received = new ArrayList<>();
    final List<Group> locks = new ArrayList<>();

    /** Its own groups that have messages waiting. */
    private final Map<View, Heap<Lane>> ready = new HashMap<>();

    /** Why its next commit must fail. */
    @Nullable
    String doom;

    Work(Session session) {
        this.session = session;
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
