package io.parley.broker.engine;

import java.util.LinkedHashSet;
import java.util.Set;

/** A queue as its consumers see it: the work that is free, and who is waiting for some. */
final class View {
    final Queue queue;

    /** Free groups with messages. Nothing locked, delayed or parked is here, so nothing is ever scanned past. */
    final Heap<Lane> groups = new Heap<>();

    final Heap<Lane> ungrouped = new Heap<>();

    /** Longest waiting first. */
    final Set<Waiter> waiters = new LinkedHashSet<>();

    boolean onAgenda;

    View(Queue queue) {
        this.queue = queue;
    }

    boolean hasFreeWork() {
        return !groups.isEmpty() || !ungrouped.isEmpty();
    }
}
