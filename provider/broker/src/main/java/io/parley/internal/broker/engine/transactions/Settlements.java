package io.parley.internal.broker.engine.transactions;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.dialogs.DialogPreviews;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.RequestOrigin;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.StreamPosition;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.StateWrite;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Commits and rolls back units of work. */
public final class Settlements {
    private static final long HOLD_MILLIS = TimeUnit.MINUTES.toMillis(5);
    private static final long HOLD_RECHECK_MILLIS = 1000;

    private final Scheduler scheduler;
    private final Store store;

    private final RetryAndBackoff retries;
    private final SendRouter router;
    private final DialogPreviews previews;
    private final DestinationAccess destinations;
    private final RecordsBeforeCommit beforeCommit;

    public Settlements(
            Scheduler scheduler,
            RetryAndBackoff retries,
            SendRouter router,
            DialogPreviews previews,
            DestinationAccess destinations) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.retries = retries;
        this.router = router;
        this.previews = previews;
        this.destinations = destinations;
        this.beforeCommit = new RecordsBeforeCommit(store, scheduler.timers);
    }

    public void send(Session session, Action action) {
        if (action instanceof OutgoingMessage message && message.persistent()) {
            destinations.checkSend(session.client, message.destination());
        }
        record(session, List.of(), List.of(action), List.of());
    }

    /** Commits, or rolls back and throws. */
    public void commit(Session session, Command.Commit commit) {
        UnsettledWork work = session.own;
        int settled = Math.max(0, work.received.size() - commit.keep());
        List<StoredMessage> acknowledged = work.received.subList(0, settled);
        try {
            if (work.rollbackReason != null) {
                throw new Refusal(Fault.ROLLED_BACK, work.rollbackReason);
            }
            previews.end(work);
            record(session, acknowledged, commit.actions(), commit.states());
        } catch (Refusal refusal) {
            // What the application asked for is refused each time, so it must come to rest as any failure does.
            rollback(session, RetryAndBackoff.Blame.EACH);
            throw new Refusal(Fault.ROLLED_BACK, refusal.reason);
        }
        acknowledged.clear();
        work.lastBlamed = 0;
        endAcknowledgements(session);
        releaseLocks(session, commit.hold() == null ? null : scheduler.findGroup(commit.hold()));
    }

    /** Answers a commit that is not let in. A shortage is the broker's fault, so then no message spends an attempt. */
    public Event refuseCommit(Session session, Refusal cause) {
        rollback(session, RetryAndBackoff.Blame.of(cause));
        return cause.isShortage()
                ? new Event.Failed(Fault.SHORTAGE_ROLLED_BACK, "The transaction was rolled back. " + cause.reason)
                : new Event.Failed(Fault.ROLLED_BACK, cause.reason);
    }

    /** Undoes the unit of work, and the client knows it. */
    public void rollback(Session session, RetryAndBackoff.Blame blame) {
        UnsettledWork work = session.own;
        undo(work, work.rollbackReason == null ? blame : RetryAndBackoff.Blame.NONE);
        work.rollbackReason = null;
        endAcknowledgements(session);
    }

    /** Commits what a session has acknowledged ahead, before the rest is taken from it. Its offer has been claimed. */
    public void commitAcknowledged(Session session) {
        List<StoredMessage> received = session.own.received;
        List<StoredMessage> acknowledged = received.subList(0, Math.min(session.acknowledged, received.size()));
        acknowledge(session.origin(), acknowledged);
        acknowledged.clear();
        session.acknowledged = 0;
    }

    /** No request asked for this commit, so it must not make any seem to have taken effect. */
    void acknowledge(RequestOrigin origin, List<StoredMessage> messages) {
        if (!messages.isEmpty()) {
            record(store.outcomes.lastOf(origin.connection(), origin.session()), messages, new TransactionBuilder());
        }
    }

    /** A client that has lost its link may have more to acknowledge. */
    private void endAcknowledgements(Session session) {
        session.acknowledged = 0;
        if (!session.client.gone) {
            store.recordSettled(store.offers.find(session.client.id, session.number));
        }
    }

    /** Puts the messages back. The locks of an XA transaction go when its branches allow. */
    void undo(UnsettledWork work, RetryAndBackoff.Blame blame) {
        previews.end(work);
        scheduler.waitingLists.rollBack(work.received);
        work.lastBlamed = retries.afterFailure(work.received, blame);
        work.received.clear();
        if (work.transaction == null) {
            releaseLocks(work.sessions.get(0), null);
        }
    }

    void record(RequestOrigin origin, List<StoredMessage> acknowledged, TransactionBuilder builder) {
        TransactionChanges changes = builder.finish(acknowledged);
        beforeCommit.record(changes, acknowledged);
        store.record(
                new Change.Committed(origin, store.backlog.reserveIds(changes.ids()), changes),
                Store.Durability.SYNCED.when(builder.durable || StoredMessage.anyDurable(acknowledged)));
    }

    /** Commits a batch that another broker has forwarded. */
    public void recordReceived(String remote, StreamPosition position, TransactionBuilder builder) {
        TransactionChanges changes = builder.finish(List.of());
        beforeCommit.record(changes, List.of());
        store.record(
                new RouteChange.Received(remote, position, store.backlog.reserveIds(changes.ids()), changes),
                Store.Durability.SYNCED);
    }

    private void record(
            Session session, List<StoredMessage> acknowledged, List<Action> actions, List<StateWrite> writes) {
        if (session.branch != null) {
            throw new Refusal(Fault.PROTOCOL, "A session in an XA branch cannot commit by itself");
        }
        if (!acknowledged.isEmpty() || !actions.isEmpty() || !writes.isEmpty()) {
            TransactionBuilder builder = new TransactionBuilder();
            router.route(session, actions, writes, builder);
            record(session.origin(), acknowledged, builder);
        }
    }

    /** Releases every lock but those of messages still being handled, and the hold. */
    private void releaseLocks(Session session, @Nullable ScheduledGroup hold) {
        UnsettledWork work = session.own;
        if (session.holdTimeout != null) {
            session.holdTimeout.cancel();
            session.holdTimeout = null;
        }
        Set<ScheduledGroup> kept = new LinkedHashSet<>();
        for (StoredMessage message : work.received) {
            if (message.group().hasKey()) {
                kept.add(ScheduledGroup.of(message));
            }
        }
        if (hold != null && hold.holder() == work) {
            kept.add(hold);
            session.holdTimeout = new Timers.Timer(() -> endHold(session));
            scheduler.timers.set(session.holdTimeout, HOLD_MILLIS);
        }
        if (!kept.isEmpty()) {
            work.sinceNanos = scheduler.timers.nowNanos();
        }
        work.releaseExcept(kept);
    }

    private void endHold(Session session) {
        if (session.offer == null && session.waiter == null && session.own.received.isEmpty()) {
            previews.end(session.own);
            releaseLocks(session, null);
        } else {
            scheduler.timers.set(requireNonNull(session.holdTimeout), HOLD_RECHECK_MILLIS);
        }
    }
}
