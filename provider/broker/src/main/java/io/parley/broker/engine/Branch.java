package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.engine.record.BranchChange;
import io.parley.protocol.BranchId;
import io.parley.protocol.Event;
import org.jspecify.annotations.Nullable;

/** One XA branch: a name for part of a {@link Transaction}, and where that part is in its life. */
final class Branch {
    enum State {
        /** Not prepared, whether or not a session is in it. */
        ACTIVE,
        /** The broker has rolled it back, and remembers why until it is asked. */
        ABORTED,
        PREPARED,
        HEURISTICALLY_COMMITTED,
        HEURISTICALLY_ROLLED_BACK,
        /** Its transaction manager has nothing more to say of it. */
        DONE
    }

    final BranchId id;
    final Transaction transaction;
    final @Nullable String user;

    State state = State.ACTIVE;
    int sessions;

    /** Why it was aborted. */
    Event.@Nullable Verdict verdict;

    BranchChange.@Nullable Prepared prepared;

    /** It has been committed and not yet released. */
    boolean holding;

    /** The connection that has promised to ask for the release. */
    @Nullable
    Client releaser;

    /** Its time-out, the end of its hold, or the time to forget that it was aborted. */
    Timers.@Nullable Timer timer;

    Branch(BranchId id, Transaction transaction, @Nullable String user) {
        this.id = id;
        this.transaction = transaction;
        this.user = user;
    }

    BranchChange.Prepared prepared() {
        return requireNonNull(prepared);
    }

    /** Whether recovery lists it. */
    boolean awaitsManager() {
        return state == State.PREPARED
                || state == State.HEURISTICALLY_COMMITTED
                || state == State.HEURISTICALLY_ROLLED_BACK;
    }

    void stopTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }
}
