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

    /** Messages that their dialogs have left behind. */
    final ArrayDeque<Entry> orphans = new ArrayDeque<>();

    /** Sides of self-ending services that may have nothing left to receive. */
    final ArrayDeque<Endpoint> ending = new ArrayDeque<>();

    /** Forgets what a leader's records have dealt with. The rest is for this node to do if it takes over. */
    void prune() {
        orphans.removeIf(entry -> entry.place() != Entry.Place.WAITING);
        ending.removeIf(endpoint -> !endpoint.endsItself());
    }

    /** One that is out with a session is noted again if it comes back. */
    void orphan(Entry entry) {
        Work holder = entry.group.holder;
        if (entry.place() == Entry.Place.WAITING) {
            orphans.add(entry);
        } else if (entry.place() == Entry.Place.OFFERED && holder != null) {
            for (Session session : holder.sessions) {
                if (session.offer != null) {
                    session.offer.stale = true;
                    holders.add(session);
                }
            }
        }
    }

    void considerEnding(Endpoint endpoint) {
        if (endpoint.endsItself()) {
            ending.add(endpoint);
        }
    }

    void offerWork(View view) {
        if (!view.onAgenda && !view.waiters.isEmpty()) {
            view.onAgenda = true;
            views.add(view);
        }
    }

    /** Also for the waiters whose messages are in groups that they already hold. */
    void wakeAll(View view) {
        offerWork(view);
        view.waiters.forEach(waiter -> holders.add(waiter.session));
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
