package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.GroupKey;
import org.jspecify.annotations.Nullable;

/**
 * The messages and the state of one group id in one queue. A queue's ungrouped messages of one priority form a group
 * without a key. Those that back off move to a {@link RetryGroup}.
 */
public class StoredGroup {
    public final StoredQueue queue;

    /** Only the id is kept, since a key for each of millions of groups would take much memory. */
    private final @Nullable String id;

    /** What the scheduler keeps for it. */
    public @Nullable Object attachment;

    /** What the last checkpoint to name it called it. */
    public long number = -1;

    /** Not yet acknowledged, whether waiting or not. */
    int messages;

    @Nullable
    State state;

    /** The message that failed last. Under a selector it need not be the first. */
    @Nullable
    StoredMessage lastFailed;

    boolean parked;

    StoredGroup(StoredQueue queue, @Nullable String id) {
        this.queue = queue;
        this.id = id;
    }

    public boolean hasKey() {
        return id != null;
    }

    public GroupKey key() {
        return new GroupKey(queue.address, requireNonNull(id));
    }

    public @Nullable GroupKey keyOrNull() {
        return hasKey() ? key() : null;
    }

    public @Nullable String id() {
        return id;
    }

    public int messages() {
        return messages;
    }

    public long stateLocation() {
        return state == null ? Location.NONE : state.location;
    }

    public @Nullable StoredMessage lastFailed() {
        return lastFailed;
    }

    public boolean parked() {
        return parked;
    }

    /** When it was last in use, or 0 if it has no state or the time is not known. */
    public long usedMillis() {
        return state == null ? 0 : state.usedMillis;
    }

    public boolean hasState() {
        return state != null;
    }

    public boolean canBeHeldBack() {
        return hasKey();
    }

    /** A group with no messages and no state is the same as none. Says whether its queue has now forgotten it. */
    public boolean forgetIfEmpty() {
        return messages == 0 && !hasState() && queue.forget(this);
    }

    /**
     * Ungrouped messages that back off until the same moment. They wait as a group does, while the others flow, and then
     * take their old places again, since waiting lists are ranked by their oldest message.
     */
    static final class RetryGroup extends StoredGroup {
        /** Messages that have failed equally often come to it in order. */
        record Slot(int priority, int attempts, long untilMillis) {}

        final Slot slot;

        RetryGroup(StoredQueue queue, Slot slot) {
            super(queue, null);
            this.slot = slot;
        }

        @Override
        public boolean canBeHeldBack() {
            return true;
        }
    }

    /** Where a group's state value is. In their order, the state of the group that has been idle longest is first. */
    public static final class State extends IncrementalSet.Member implements Comparable<State> {
        public final StoredGroup group;
        long location = Location.NONE;
        long usedMillis;

        State(StoredGroup group, long usedMillis) {
            this.group = group;
            this.usedMillis = usedMillis;
        }

        @Override
        public int compareTo(State other) {
            return usedMillis != other.usedMillis
                    ? Long.compare(usedMillis, other.usedMillis)
                    : requireNonNull(group.id).compareTo(requireNonNull(other.group.id));
        }
    }
}
