package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.NextPlace;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.support.WaitingListNode;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One message in one queue. Its body stays in the journal. */
public final class StoredMessage extends WaitingListNode implements Comparable<StoredMessage> {

    /** What most messages do without while they wait, kept apart so that a message stays small. */
    public static final class Extras {
        /** Messages that differ only in fewer deliveries and attempts than this share their extras. */
        private static final int SHARED_COUNTS = 32;

        /** These are never changed. With them, a backlog that is delivered and rolled back takes no more memory. */
        private static final Extras[] SHARED = IntStream.range(0, 2 * SHARED_COUNTS * SHARED_COUNTS)
                .mapToObj(Extras::makeShared)
                .toArray(Extras[]::new);

        static final Extras NONE = SHARED[0];

        private final long expirationMillis;
        private final long dueMillis;
        private final Map<String, @Nullable Object> properties;
        private final byte @Nullable [] content;
        private final @Nullable DialogPart part;
        private @Nullable NextPlace nextPlace;
        private int deliveries;
        private int attempts;
        private boolean suspect;
        private boolean shared;

        Extras(
                long expirationMillis,
                long dueMillis,
                Map<String, @Nullable Object> properties,
                byte @Nullable [] content,
                @Nullable DialogPart part) {
            this.expirationMillis = expirationMillis;
            this.dueMillis = dueMillis;
            this.properties = properties;
            this.content = content;
            this.part = part;
        }

        private static Extras makeShared(int index) {
            Extras extras = new Extras(0, 0, Map.of(), null, null);
            extras.suspect = index % 2 == 1;
            extras.attempts = index / 2 % SHARED_COUNTS;
            extras.deliveries = index / 2 / SHARED_COUNTS;
            extras.shared = true;
            return extras;
        }

        /** These extras with other counts: shared ones if those will do, and otherwise a message's own. */
        private Extras with(int newDeliveries, int newAttempts, boolean newSuspect) {
            boolean bare = expirationMillis == 0
                    && dueMillis == 0
                    && properties.isEmpty()
                    && content == null
                    && part == null
                    && nextPlace == null;
            if (bare && newDeliveries >= 0 && Math.max(newDeliveries, newAttempts) < SHARED_COUNTS) {
                return SHARED[2 * (newDeliveries * SHARED_COUNTS + newAttempts) + (newSuspect ? 1 : 0)];
            }
            Extras own = shared ? new Extras(0, 0, Map.of(), null, null) : this;
            own.deliveries = newDeliveries;
            own.attempts = newAttempts;
            own.suspect = newSuspect;

            return own;
        }

        /** Content and properties are counted where they are shared from. */
        private long heapBytes() {
            if (shared) {
                return 0;
            }
            boolean timed = expirationMillis != 0 || dueMillis != 0;
            return HeapEstimates.EXTRAS_BYTES
                    + (timed || part != null ? HeapEstimates.TIME_OR_PART_BYTES : 0)
                    + (part == null ? 0 : HeapEstimates.of(part.error))
                    + HeapEstimates.of(nextPlace)
                    // An expiry cannot be refused, and may need a group in an expiry queue.
                    + (nextPlace == null || expirationMillis == 0 ? 0 : HeapEstimates.ofGroup(nextPlace.group()));
        }

        /** With no due time, the timer has fired. */
        static Extras of(GroupTimer timer, long dueMillis) {
            Extras extras = new Extras(0, dueMillis, Map.of(), null, null);
            extras.nextPlace = timer;
            return extras;
        }

        static Extras of(Envelope envelope, long expirationMillis) {
            Extras extras = new Extras(expirationMillis, 0, Map.of(), null, null);
            extras.nextPlace = envelope;
            return extras;
        }

        static Extras of(DialogPart part) {
            return new Extras(0, 0, Map.of(), null, part);
        }

        static Extras of(long expirationMillis, long dueMillis, byte @Nullable [] content) {
            return expirationMillis == 0 && dueMillis == 0 && content == null
                    ? NONE
                    : new Extras(expirationMillis, dueMillis, Map.of(), content, null);
        }

        public long expirationMillis() {
            return expirationMillis;
        }

        public long dueMillis() {
            return dueMillis;
        }

        /** What the broker adds to the sender's properties. */
        public Map<String, @Nullable Object> properties() {
            return properties;
        }

        /** Set if it is the message of a group's timer. */
        public @Nullable GroupTimer timer() {
            return nextPlace instanceof GroupTimer timer ? timer : null;
        }

        /** Set if it is in a transmission queue. */
        public @Nullable Envelope envelope() {
            return nextPlace instanceof Envelope envelope ? envelope : null;
        }

        public @Nullable NextPlace nextPlace() {
            return nextPlace;
        }

        /** Set while a message that is not durable is kept in memory instead of in the journal. */
        byte @Nullable [] content() {
            return content;
        }

        @Nullable
        public DialogPart part() {
            return part;
        }
    }

    private static final int ID_BITS = 59;

    // With its node's two links these make 48 bytes. One more field would cost 80 MB for every ten million messages.
    public final long id;
    public final byte priority;
    public final boolean durable;

    /** Changes only when compaction moves its content. */
    long location;

    /** Changes only when its dialog moves. */
    StoredGroup group;

    /** What the scheduler keeps for it. */
    public byte attachment;

    private Extras extras;

    StoredMessage(long id, StoredGroup group, int priority, long location, boolean durable, Extras extras) {
        this.id = id;
        this.group = group;
        this.priority = (byte) priority;
        this.location = location;
        this.durable = durable;
        this.extras = extras;
    }

    /** Lower goes first: highest priority, then oldest. */
    public static long rank(int priority, long id) {
        return (long) (Limits.HIGHEST_PRIORITY - priority) << ID_BITS | id;
    }

    public static long idOfRank(long rank) {
        return rank & ((1L << ID_BITS) - 1);
    }

    public static long[] ids(List<StoredMessage> messages) {
        long[] ids = new long[messages.size()];
        Arrays.setAll(ids, index -> messages.get(index).id);
        return ids;
    }

    public static boolean anyDurable(List<StoredMessage> messages) {
        for (StoredMessage message : messages) {
            if (message.durable) {
                return true;
            }
        }
        return false;
    }

    public long rank() {
        return rank(priority, id);
    }

    long heapBytes() {
        return HeapEstimates.BARE_MESSAGE_BYTES + extras.heapBytes();
    }

    public long location() {
        return location;
    }

    public StoredGroup group() {
        return group;
    }

    /** The id of the group that it is in or, if it is a timer's or is routed, that it will join. */
    public @Nullable String groupId() {
        return group.hasKey() ? group.id() : extras.nextPlace != null ? extras.nextPlace.group() : null;
    }

    public StoredQueue queue() {
        return group.queue;
    }

    /** The queue that it is in or, if it is routed, what it is for. */
    public Address origin() {
        return extras.nextPlace instanceof Envelope envelope ? envelope.origin() : group.queue.address;
    }

    /** Whether it joins its queue's history when it is acknowledged. */
    public boolean isRetained() {
        return durable && group.queue.history != null && !group.queue.deleted;
    }

    public boolean isDelayed() {
        return extras.dueMillis != 0;
    }

    public Extras extras() {
        return extras;
    }

    public boolean isDeadLetter() {
        return !extras.properties.isEmpty();
    }

    public boolean isPlain() {
        return extras == Extras.NONE;
    }

    public int deliveries() {
        return extras.deliveries;
    }

    void countDeliveries(int change) {
        change(extras.deliveries + change, extras.attempts, extras.suspect);
    }

    public int attempts() {
        return extras.attempts;
    }

    void setAttempts(int attempts) {
        change(extras.deliveries, attempts, extras.suspect);
    }

    /** Whether it was part of a unit of work that failed. */
    public boolean isSuspect() {
        return extras.suspect;
    }

    void suspect() {
        change(extras.deliveries, extras.attempts, true);
    }

    private void change(int deliveries, int attempts, boolean suspect) {
        long before = extras.heapBytes();
        extras = extras.with(deliveries, attempts, suspect);
        group.queue.memory.addIndex(extras.heapBytes() - before);
    }

    /** For a message that is known to be part of a dialog. */
    public DialogPart part() {
        return requireNonNull(extras.part);
    }

    /** The side of a dialog that it is waiting for. */
    @Nullable
    public DialogSide side() {
        return extras.part == null || extras.part.detached ? null : extras.part.side;
    }

    /** Whether it is part of a dialog, and can no longer be received. */
    public boolean isOrphan() {
        return extras.part != null && extras.part.isOrphan();
    }

    /** Whether it is an orphan or has expired, and is only waiting to be taken away. */
    public boolean isStale(Timers timers) {
        return isOrphan() || (extras.expirationMillis != 0 && expiresBy(timers.wallMillis()));
    }

    public boolean expiresBy(long millis) {
        return extras.expirationMillis != 0 && extras.expirationMillis <= millis;
    }

    @Override
    public int compareTo(StoredMessage other) {
        return Long.compare(id, other.id);
    }
}
