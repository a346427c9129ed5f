package io.parley.client;

import io.parley.protocol.Delivery;
import io.parley.protocol.Demand;
import io.parley.protocol.Event;
import io.parley.protocol.Item;
import io.parley.protocol.Want;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gets items for the threads that wait in a session. It turns their wants into one demand, since the broker allows a
 * session only one. Every method is called with the session's lock held.
 */
final class Intake {
    private final ClientSession session;
    private final Inbox inbox;
    private final List<Taker> takers = new ArrayList<>(1);

    Intake(ClientSession session, Inbox inbox) {
        this.session = session;
        this.inbox = inbox;
    }

    boolean isVacant() {
        return takers.isEmpty();
    }

    /**
     * Waits until the next item in the inbox is one for this taker, and leaves it there.
     *
     * @return null if the time ran out, or the wait was cancelled
     */
    @Nullable
    Item await(Taker taker) throws JMSException {
        takers.add(taker);
        Item item = null;
        try {
            item = awaitTurn(taker);
            return item;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failures.caused(new JMSException("The thread was interrupted while it waited for a message"), e);
        } finally {
            takers.remove(taker);
            if (item == null && (inbox.recalled || (inbox.concerns(taker.asked) && !inbox.isIdle()))) {
                session.claims.giveBack();
            }
            session.changed.signalAll();
        }
    }

    /** Whether a waiting thread is about to take the next item. */
    boolean isSpokenFor() {
        return takers.stream().anyMatch(taker -> isActive(taker) && peekFor(taker.want()) != null);
    }

    /** The next item, if it answers this want. */
    @Nullable
    Item peekFor(Want want) {
        Item item = inbox.peek();
        Demand demand = inbox.demand();
        if (item == null || demand == null) {
            return null;
        }
        Delivery delivery = item.delivery();
        boolean fits;
        if (delivery == null) {
            fits = want.equals(demand.want());
        } else if (want instanceof Want.Messages messages) {
            fits = messages.consumers().contains(delivery.consumer());
        } else {
            fits = want.equals(demand.want())
                    || (demand.want() instanceof Want.NextGroup
                            && want instanceof Want.GroupMessages of
                            && of.dialog() == null
                            && of.group().equals(item.group()));
        }
        return fits ? item : null;
    }

    private @Nullable Item awaitTurn(Taker taker) throws JMSException, InterruptedException {
        while (!taker.isCancelled() && !session.deliversNoMore()) {
            session.checkOpen();
            if (taker.needsBranch()) {
                session.checkEnlisted();
            }
            if (!isActive(taker)) {
                long remaining = taker.remainingNanos();
                // A consumer that will wait for ever sits out any outage. Everyone else is told of a long one.
                if (remaining != Long.MAX_VALUE || !(taker.want() instanceof Want.Messages)) {
                    session.checkAvailable();
                }
                if (remaining == 0) {
                    return null;
                }
                session.changed.awaitNanos(remaining);
                continue;
            }
            Item item = peekFor(taker.want());
            if (item != null) {
                return item;
            }
            // The broker keeps the time, so that an empty answer means that there really was nothing.
            Event answer = inbox.answerTo(taker.asked);
            if (answer instanceof Event.Denied denied) {
                throw Failures.of(denied.fault(), denied.message());
            }
            if (answer != null && taker.remainingNanos() == 0) {
                return null;
            }
            if (!isCovered(taker) && !isSpokenFor()) {
                ask(taker);
            }
            session.waits.forChange();
        }
        return null;
    }

    /** The conversation calls need no start, since they have no consumer to set up first, but they obey a stop. */
    private boolean isActive(Taker taker) {
        ClientConnection.Flow flow = session.flow();
        return !taker.isCancelled()
                && session.calls.isLinked()
                && (flow == ClientConnection.Flow.STARTED
                        || (flow == ClientConnection.Flow.NOT_STARTED && !(taker.want() instanceof Want.Messages)));
    }

    private boolean isCovered(Taker taker) {
        Demand demand = inbox.demand();
        if (demand == null || !inbox.isAwaited()) {
            return false;
        }
        if (demand.waitMillis() == Demand.AHEAD) {
            return demand.want().equals(taker.want());
        }
        // A wait for a group cannot be merged with another, so it runs its course.
        return inbox.concerns(taker.asked) || !(demand.want() instanceof Want.Messages);
    }

    private void ask(Taker asker) {
        Want want = asker.want();
        List<Taker> served = List.of(asker);
        if (takers.size() > 1 && want instanceof Want.Messages) {
            served = takers.stream()
                    .filter(taker -> isActive(taker) && taker.want() instanceof Want.Messages)
                    .toList();
            want = new Want.Messages(served.stream()
                    .flatMap(taker -> ((Want.Messages) taker.want()).consumers().stream())
                    .distinct()
                    .toList());
        }
        long nanos = Long.MAX_VALUE;
        for (Taker taker : served) {
            nanos = Math.min(nanos, taker.remainingNanos());
        }
        long waitMillis = nanos == Long.MAX_VALUE ? Demand.NO_LIMIT : -Math.floorDiv(-nanos, 1_000_000);
        long request = session.claims.ask(want, asker.count(), waitMillis);
        for (Taker taker : served) {
            taker.asked = request;
        }
    }
}
