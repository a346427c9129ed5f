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

    /**
     * What most messages do without, kept apart so that an entry stays small.
     *
     * @param properties what the broker adds to the sender's properties
     * @param content set while a message that is not durable is kept in memory instead of in the journal
     */
    record Extras(
            long expirationMillis,
            long dueMillis,
            Map<String, @Nullable Object> properties,
            byte @Nullable [] content,
            @Nullable DialogPart part) {
        static final Extras NONE = new Extras(0, 0, Map.of(), null, null);

        static Extras of(DialogPart part) {
            return new Extras(0, 0, Map.of(), null, part);
        }

        static Extras of(long expirationMillis, long dueMillis, byte @Nullable [] content) {
            return expirationMillis == 0 && dueMillis == 0 && content == null
                    ? NONE
                    : new Extras(expirationMillis, dueMillis, Map.of(), content, null);
        }
    }

    final long id;
    final byte priority;
    final long position;
    final boolean durable;
    final Extras extras;

    /** Changes only when its dialog moves. */
    Group group;

    Place place = Place.DELAYED;
    int deliveries;
    int attempts;

    /** It was part of a unit of work that failed. */
    boolean suspect;

    Node.@Nullable Match matches;

    Entry(long id, Group group, int priority, long position, boolean durable, Extras extras) {
        this.id = id;
        this.group = group;
        this.priority = (byte) priority;
        this.position = position;
        this.durable = durable;
        this.extras = extras;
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
