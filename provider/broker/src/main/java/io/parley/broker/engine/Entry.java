package io.parley.broker.engine;

import io.parley.protocol.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The broker's memory of one message in one queue. The content stays in the journal. */
final class Entry {
    final long id;
    final Group group;
    final byte priority;
    final long position;

    /** What the broker adds to the sender's properties. */
    final Map<String, @Nullable Object> properties;

    int deliveries;
    int attempts;

    /** It was part of a unit of work that failed. */
    boolean suspect;

    /** False while it is offered to a session or received by one. */
    boolean waiting;

    @Nullable
    Entry previous;

    @Nullable
    Entry next;

    Entry(long id, Group group, int priority, long position, Map<String, @Nullable Object> properties) {
        this.id = id;
        this.group = group;
        this.priority = (byte) priority;
        this.position = position;
        this.properties = properties;
    }

    /** Lower goes first: highest priority, then oldest. */
    static long rank(int priority, long id) {
        return (long) (Limits.HIGHEST_PRIORITY - priority) << 59 | id;
    }

    long rank() {
        return rank(priority, id);
    }

    static long[] ids(List<Entry> entries) {
        long[] ids = new long[entries.size()];
        Arrays.setAll(ids, index -> entries.get(index).id);
        return ids;
    }
}
