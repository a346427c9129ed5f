package io.parley.internal.broker.engine.session;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.BranchChange;
import io.parley.internal.broker.engine.state.PreparedBranches.PreparedBranch;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.reply.Event;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One XA branch: a name for part of a {@link XaTransaction}, and where that part is in its life. */
public final class XaBranch {
    public enum State {
        /** Not prepared, whether or not a session is in it. */
        ACTIVE,
        /** The broker has rolled it back, and remembers why until it is asked. */
        ABORTED,
        PREPARED,
        HEURISTICALLY_COMMITTED,
        HEURISTICALLY_ROLLED_BACK,
        /** It has its outcome. If that is a commit, it may still be holding. */
        DONE
    }

    public final BranchId id;
    public final XaTransaction transaction;
    public final @Nullable String user;

    public State state = State.ACTIVE;
    public int sessions;

    /** Why it was aborted. */
    public Event.@Nullable XaResult xaResult;

    /** Set from its prepare on. */
    public @Nullable PreparedBranch stored;

    /** Its program or the broker has ended uncleanly, so no session's silence says that the database has committed. */
    public boolean leftToRecovery;

    /** Where the connection that started it came from. A restart forgets that. */
    @Nullable
    public String startedFrom;

    /** Its time-out, the end of its hold, or the time to forget that it was aborted. */
    public Timers.@Nullable Timer timer;

    public XaBranch(BranchId id, XaTransaction transaction, @Nullable String user) {
        this.id = id;
        this.transaction = transaction;
        this.user = user;
    }

    public BranchChange.Prepared prepared() {
        return requireNonNull(stored).prepared();
    }

    /** Whether it has been committed and not yet released. */
    public boolean holding() {
        return stored != null && stored.holding();
    }

    /** Knowing its id gives no share in another user's work. */
    public boolean mayBeUsedBy(Client client) {
        return Objects.equals(user, client.rights.user().orElse(null))
                || client.rights.allows(Rights.Right.MANAGE, Rights.ALL_TRANSACTIONS);
    }

    /** Whether it has committed, and only its manager can say that the transaction's other resources have too. */
    public boolean awaitsOtherResources() {
        return state == State.DONE && holding() && timer == null;
    }

    public boolean isInDoubt() {
        return state == State.PREPARED || awaitsOtherResources();
    }

    public boolean isHeuristic() {
        return state == State.HEURISTICALLY_COMMITTED || state == State.HEURISTICALLY_ROLLED_BACK;
    }

    /** Whether recovery lists it. */
    public boolean awaitsManager() {
        return isInDoubt() || isHeuristic();
    }

    public void stopTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }
}
