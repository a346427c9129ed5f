package io.parley.broker.engine;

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
            byte @Nullable [] content) {
        static final Extras NONE = new Extras(0, 0, Map.of(), null);

        static Extras of(long expirationMillis, long dueMillis, byte @Nullable [] content) {
            return expirationMillis == 0 && dueMillis == 0 && content == null
                    ? NONE
                    : new Extras(expirationMillis, dueMillis, Map.of(), content);
        }
    }

    final long id;
    final Group group;
    final byte priority;
    final long position;
    final boolean durable;
    final Extras extras;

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

    boolean expiresBy(long millis) {
        return extras.expirationMillis != 0 && extras.expirationMillis <= millis;
    }

    @Override
    Entry entry() {
        return this;
    }
}
