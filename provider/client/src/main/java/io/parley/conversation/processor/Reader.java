package io.parley.conversation.processor;

import io.parley.client.HeldGroup;
import io.parley.protocol.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread of a processor. It goes round a few sessions, so that it handles a group on one while the commits of the
 * others are on their way to the disk.
 */
final class Reader implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Processor.class);
    private static final int MOST_SESSIONS = 8;
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 2000;

    /** A wait for a group is part of a unit of work, to which a store may give a time limit. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final Plan<?> plan;
    private final Crew crew;
    private final long waitMillis;
    private final List<Desk<?>> desks = new CopyOnWriteArrayList<>();
    private final Deque<Desk<?>> idle = new ArrayDeque<>();

    /** Those that have asked the broker for something, oldest first, which is the order of its answers. */
    private final Deque<Desk<?>> asking = new ArrayDeque<>();

    private long pauseMillis = FIRST_PAUSE_MILLIS;

    Reader(Plan<?> plan, Crew crew) {
        this.plan = plan;
        this.crew = crew;
        this.waitMillis =
                (plan.idleTimeout().compareTo(LONGEST_WAIT) < 0 ? plan.idleTimeout() : LONGEST_WAIT).toMillis();
    }

    void connect() throws Exception {
        addDesk(plan.store().open(plan.factory(), plan.queue()));
    }

    void wake() {
        desks.forEach(Desk::wake);
    }

    @Override
    public void run() {
        try {
            boolean needed = true;
            while (needed && !crew.isClosing()) {
                needed = stepOrRecover();
            }
        } finally {
            disconnect();
            crew.left(this);
        }
    }

    private boolean stepOrRecover() {
        try {
            if (asking.isEmpty()) {
                if (!crew.standBy(this)) {
                    return false;
                }
                if (desks.isEmpty()) {
                    connect();
                }
                work(idle.pop(), waitMillis);
            } else {
                takeAnswer(asking.remove());
            }
            pauseMillis = FIRST_PAUSE_MILLIS;
        } catch (Throwable e) {
            LOG.warn("A reader of {} starts again in {} ms: {}", Text.quote(plan.queue()), pauseMillis, e.toString());
            disconnect();
            crew.pause(pauseMillis);
            pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
        }
        return true;
    }

    private void takeAnswer(Desk<?> desk) throws Exception {
        if (!desk.awaitCommit()) {
            // The broker holds no group back for a commit that it refuses, and the retry must not spin.
            crew.pause(FIRST_PAUSE_MILLIS);
        }
        if (!desk.awaitFetched()) {
            idle.push(desk);
            return;
        }
        work(desk, 0);
        // There was work to spare, and this thread is about to wait for the disk.
        if (!asking.isEmpty() && asking.element().isWaiting()) {
            widen();
        }
    }

    private void work(Desk<?> desk, long wait) throws Exception {
        HeldGroup group = desk.lockNext(wait);
        if (group == null) {
            idle.push(desk);
            return;
        }
        crew.gotGroup(this);
        desk.takeTurn(group);
        asking.add(desk);
    }

    private void widen() throws Exception {
        if (idle.isEmpty() && desks.size() < MOST_SESSIONS) {
            Optional<StateStore.Session> session = desks.get(0).another();
            if (session.isPresent()) {
                addDesk(session.get());
            }
        }
        Desk<?> desk = idle.poll();
        if (desk != null) {
            desk.fetchAhead();
            asking.add(desk);
        }
    }

    private void addDesk(StateStore.Session session) throws Exception {
        try {
            Desk<?> desk = new Desk<>(plan, session, crew::isClosing);
            desks.add(desk);
            idle.push(desk);
        } catch (Exception e) {
            session.close();
            throw e;
        }
    }

    private void disconnect() {
        desks.forEach(Desk::close);
        desks.clear();
        idle.clear();
        asking.clear();
    }
}
