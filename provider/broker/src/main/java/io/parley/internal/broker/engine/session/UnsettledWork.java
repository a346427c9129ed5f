package io.parley.internal.broker.engine.session;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.NewState;
import io.parley.internal.broker.engine.scheduling.LockHolder;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.reply.Fault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A unit of work: what a session has received and locked, and not yet settled. Sends and state come with the commit. */
public final class UnsettledWork extends LockHolder {
    private static final int LARGE = 2 * Limits.OFFER_MESSAGES;

    /** Null for a session's own unit of work. */
    public final @Nullable XaTransaction transaction;

    /** Whose own it is, or who is working in the transaction now. */
    public final List<Session> sessions = new ArrayList<>(1);

    public final ArrayList<StoredMessage> received = new ArrayList<>();

    /** Null until the broker is told of a step. */
    public @Nullable UncommittedSteps steps;

    /** When it took the first of what it has. */
    public long sinceNanos;

    private boolean wasLarge;

    /**
     * The message that was blamed for its last one, or the dead letter that this became. It is 0 unless it has just
     * failed.
     */
    public long lastBlamed;

    /** Why its next commit must fail. */
    @Nullable
    public String rollbackReason;

    UnsettledWork(Session session) {
        this.transaction = null;
        this.sessions.add(session);
    }

    UnsettledWork(XaTransaction transaction) {
        this.transaction = transaction;
    }

    /** Who has the group locked or reserved. */
    public static @Nullable UnsettledWork holderOf(ScheduledGroup group) {
        return (UnsettledWork) group.holder();
    }

    public static @Nullable UnsettledWork holderOf(DialogSide side) {
        StoredGroup group = side.findGroup();
        return group == null ? null : holderOf(ScheduledGroup.of(group));
    }

    public UncommittedSteps steps() {
        if (steps == null) {
            steps = new UncommittedSteps();
        }
        return steps;
    }

    /** Takes over all that a session has received and locked before its branch started. */
    void takeOver(UnsettledWork own) {
        received.addAll(own.received);
        own.received.clear();
        if (own.steps != null) {
            steps().addAll(own.steps);
            own.steps = null;
        }
        takeLocksOf(own);
    }

    /** Called before it takes anything. */
    public void noteStart(long nowNanos) {
        wasLarge |= isLarge();
        if (locks().isEmpty() && received.isEmpty()) {
            sinceNanos = nowNanos;
        }
    }

    /** The offer that a group which it holds and has not locked is part of. */
    public Offer reservation() {
        return requireNonNull(sessions.get(0).offer);
    }

    /** Where a group's state is, as this unit of work sees it. */
    public long stateLocation(ScheduledGroup group) {
        NewState written = transaction == null ? null : transaction.builder.states.get(group.stored.keyOrNull());
        return written == null ? group.stored.stateLocation() : written.location();
    }

    /** A dialog that another session of the same transaction has begun. */
    @Nullable
    public DialogInfo begun(DialogHandle handle) {
        return transaction == null || transaction.builder.ended.contains(handle)
                ? null
                : transaction.builder.begun.get(handle);
    }

    public ScheduledGroup heldGroup(Scheduler scheduler, GroupKey key) {
        ScheduledGroup group = scheduler.findGroup(key);
        if (group != null && group.holder() == this) {
            return group;
        }
        // A deleted queue's groups are known only to their holders.
        for (ScheduledGroup held : locks()) {
            if (key.equals(held.key())) {
                return held;
            }
        }
        throw rollbackReason != null
                ? new Refusal(Fault.ROLLED_BACK, rollbackReason)
                : new Refusal(Fault.ILLEGAL_STATE, "This session no longer holds " + key);
    }

    /** Its locks that a restart could find again. */
    public List<GroupKey> lastingLocks() {
        List<GroupKey> keys = new ArrayList<>(locks().size());
        for (ScheduledGroup group : locks()) {
            if (group.queue.stored.durable && !group.queue.stored.deleted()) {
                keys.add(group.key());
            }
        }
        return keys;
    }

    /** Whether it has so much that it may have more only while there is memory to spare. */
    public boolean isLarge() {
        return received.size() + locks().size() > LARGE;
    }

    /** Also keeps a session from remembering its largest transaction. */
    @Override
    public void tidy() {
        if (wasLarge) {
            received.trimToSize();
            trimLocks();

            wasLarge = isLarge();
        }
        super.tidy();
    }

    @Override
    public String toString() {
        return String.valueOf(transaction != null ? transaction : sessions.get(0));
    }
}
