package io.parley.broker.engine;

import java.util.ArrayDeque;

/** Notes who may have something to gain from a change, so that they are served once the change is complete. */
final class Agenda {
    /** Groups that were released with someone waiting for their lock. */
    final ArrayDeque<Group> unlocked = new ArrayDeque<>();

    /** Views that have both free work and waiters. */
    final ArrayDeque<View> views = new ArrayDeque<>();

    /** Sessions that hold a group which has a new message. */
    final ArrayDeque<Session> holders = new ArrayDeque<>();

    /** Queues where a message now ranks ahead of some that were fetched ahead. */
    final ArrayDeque<Queue> overtaken = new ArrayDeque<>();

    void offerWork(View view) {
        if (!view.onAgenda && !view.waiters.isEmpty()) {
            view.onAgenda = true;
            views.add(view);
        }
    }

    void overtake(Queue queue, long rank) {
        if (rank < queue.lastOfferedRank && rank < queue.overtakingRank) {
            if (queue.overtakingRank == Long.MAX_VALUE) {
                overtaken.add(queue);
            }
            queue.overtakingRank = rank;
        }
    }
}
