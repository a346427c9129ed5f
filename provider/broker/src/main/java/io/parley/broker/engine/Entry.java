package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The broker's memory of one message in one queue. It is also that message's node in its group's main lane. */
final class Entry extends Node {

    enum Place {
        /** Not yet due, and so in no lane. */
        DELAYED,
        WAITING,
        OFFERED,
        RECEIVED,
        /** Kept from the holder of its group, which has withdrawn it and not yet committed. */
        WITHHELD,
        GONE
    }

    /** What most messages do without while they wait, kept apart so that an entry stays small. */
    static final class Extras {
        /** Is shared, and so never changed. */
        static final Extras NONE = new Extras(0, 0, Map.of(), null, null);

        private final long expirationMillis;
        private final long dueMillis;
        private final Map<String, @Nullable Object> properties;
        private final byte @Nullable [] content;
        private final @Nullable DialogPart part;
        private int deliveries;
        private int attempts;
        private boolean suspect;
        private Node.@Nullable Match matches;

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

        static Extras of(DialogPart part) {
            return new Extras(0, 0, Map.of(), null, part);
        }

        static Extras of(long expirationMillis, long dueMillis, byte @Nullable [] content) {
            return expirationMillis == 0 && dueMillis == 0 && content == null
                    ? NONE
                    : new Extras(expirationMillis, dueMillis, Map.of(), content, null);
        }

        long expirationMillis() {
            return expirationMillis;
        }

        long dueMillis() {
            return dueMillis;
        }

        /** What the broker adds to the sender's properties. */
        Map<String, @Nullable Object> properties() {
            return properties;
        }

        /** Set while a message that is not durable is kept in memory instead of in the journal. */
        byte @Nullable [] content() {
            return content;
        }

        @Nullable
        DialogPart part() {
            return part;
        }
    }

    private static final Place[] PLACES = Place.values();

    // With its node's two links these make 48 bytes. One more field would cost 80 MB for every ten million messages.
    final long id;
    final byte priority;
    final boolean durable;

    /** Changes only when compaction moves its content. */
    long location;

    /** Changes only when its dialog moves. */
    Group group;

    private byte place;
    private Extras extras;

    Entry(long id, Group group, int priority, long location, boolean durable, Extras extras) {
        this.id = id;
        this.group = group;
        this.priority = (byte) priority;
        this.location = location;
        this.durable = durable;
        this.extras = extras;
        moveTo(Place.DELAYED);
    }

    /** Lower goes first: highest priority, then oldest. */
    static long rank(int priority, long id) {
        return (long) (Limits.HIGHEST_PRIORITY - priority) << 59 | id;
    }

    static long[] ids(List<Entry> entries) {
        long[] ids = new long[entries.size()];
        Arrays.setAll(ids, index -> entries.get(index).id);
        return ids;
    }

    static boolean anyDurable(List<Entry> entries) {
        for (Entry entry : entries) {
            if (entry.durable) {
                return true;
            }
        }
        return false;
    }

    long rank() {
        return rank(priority, id);
    }

    Place place() {
        return PLACES[place];
    }

    @SuppressWarnings("EnumOrdinal") // A byte is a quarter of a reference.
    void moveTo(Place newPlace) {
        place = (byte) newPlace.ordinal();
    }

    Extras extras() {
        return extras;
    }

    boolean isDeadLetter() {
        return !extras.properties.isEmpty();
    }

    boolean isPlain() {
        return extras == Extras.NONE;
    }

    int deliveries() {
        return extras.deliveries;
    }

    void countDeliveries(int change) {
        ownExtras().deliveries += change;
    }

    int attempts() {
        return extras.attempts;
    }

    void setAttempts(int attempts) {
        ownExtras().attempts = attempts;
    }

    /** Whether it was part of a unit of work that failed. */
    boolean isSuspect() {
        return extras.suspect;
    }

    void suspect() {
        ownExtras().suspect = true;
    }

    /** Its first place in the lane of a selector. */
    Node.@Nullable Match matches() {
        return extras.matches;
    }

    void setMatches(Node.@Nullable Match matches) {
        if (matches != extras.matches) {
            ownExtras().matches = matches;
        }
    }

    private Extras ownExtras() {
        if (isPlain()) {
            extras = new Extras(0, 0, Map.of(), null, null);
        }
        return extras;
    }

    /** For a message that is known to be part of a dialog. */
    DialogPart part() {
        return requireNonNull(extras.part);
    }

    /** The side of a dialog that it is waiting for. */
    @Nullable
    Endpoint endpoint() {
        return extras.part == null || extras.part.detached ? null : extras.part.endpoint;
    }

    boolean expiresBy(long millis) {
        return extras.expirationMillis != 0 && extras.expirationMillis <= millis;
    }

    @Override
    Entry entry() {
        return this;
    }
}
