package io.parley.broker.engine;

/**
 * Estimates the heap that queues, groups, messages and dialogs take. Unlike a reading of the JVM's heap, it counts no
 * garbage, falls as soon as messages are consumed, and is the same on every run.
 */
final class Footprint {
    static final int QUEUE_BYTES = 1000;
    static final int GROUP_BYTES = 256;
    static final int ENTRY_BYTES = 54;
    static final int TIMED_BYTES = 96;
    static final int PART_BYTES = 104;
    private static final int DEAD_LETTER_BYTES = 400;
    static final int DIALOG_BYTES = 400;

    private long bytes;

    long bytes() {
        return bytes;
    }

    /** Counts a queue in (+1) or out (-1), as the other methods do theirs. */
    void count(Queue queue, int sign) {
        bytes += (long) sign * (QUEUE_BYTES + queue.address.name().length());
    }

    void count(Group group, int sign) {
        bytes += (long) sign * (GROUP_BYTES + group.key().id().length());
    }

    void count(Entry entry, int sign) {
        Entry.Extras extras = entry.extras();
        int size = ENTRY_BYTES;
        size += extras.expirationMillis() != 0 || extras.dueMillis() != 0 ? TIMED_BYTES : 0;
        size += extras.part() != null ? PART_BYTES : 0;
        size += entry.isDeadLetter() ? DEAD_LETTER_BYTES : 0;
        bytes += (long) sign * size;
    }

    void countDialog(int sign) {
        bytes += (long) sign * DIALOG_BYTES;
    }
}
