package io.parley.broker.engine;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.Usage;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says whether the disk and the memory have room for a request, and logs when a shortage begins and ends. New work
 * leaves the disk's reserve whole and stays within the memory budget. Work that finishes something may use most of the
 * reserve and go a little past the budget. The rest is for acknowledgements and compaction.
 */
final class Room {
    private static final Logger LOG = LoggerFactory.getLogger(Room.class);

    /** The part of the memory budget by which finishing work may pass it. */
    private static final int HEADROOM_PARTS = 16;

    /** A shortage is over when nothing has lacked room for this long, so that one at its edge is logged once. */
    private static final long CALM_MILLIS = 5000;

    final long budgetBytes;

    private final Journal journal;
    private final Store store;
    private final Waste waste;
    private final Timers timers;
    private final Shortage disk = new Shortage("disk space", this::hasDiskToSpare);
    private final Shortage memory = new Shortage("memory", this::hasMemoryToSpare);

    Room(Journal journal, Store store, Waste waste, Timers timers, long budgetBytes) {
        this.journal = journal;
        this.store = store;
        this.waste = waste;
        this.timers = timers;
        this.budgetBytes = budgetBytes;
    }

    boolean has(Need need) {
        Shortage shortage = lacksDisk(need) ? disk : lacksMemory(need) ? memory : null;
        if (shortage != null) {
            shortage.note(need);
        }
        return shortage == null;
    }

    /** What new work can still write. */
    long diskBytes() {
        Usage usage = journal.usage();
        return Math.max(0, usage.roomBytes() - waste.reserveBytes(usage));
    }

    boolean isShortOfDisk() {
        return disk.review.isInHeap() || diskBytes() == 0;
    }

    boolean isShortOfMemory() {
        return memory.review.isInHeap() || usedBytes() >= budgetBytes;
    }

    /** Says why there is no room, and what to do. */
    String explain(Need need) {
        if (lacksDisk(need)) {
            Usage usage = journal.usage();
            return "The broker is short of disk space: " + size(need.diskBytes()) + " is needed, and its volume has "
                    + size(usage.roomBytes()) + " left, with " + size(reserveFrom(need, usage))
                    + " to be kept in reserve. Consume messages, or free space on the volume";
        }
        return "The broker is short of memory: " + size(need.memoryBytes())
                + " is needed, and its messages, groups and dialogs take " + size(usedBytes()) + " of a budget of "
                + size(budgetBytes) + ". Consume messages, or give the broker a larger heap or memory-budget";
    }

    private boolean lacksDisk(Need need) {
        if (need.diskBytes() == 0) {
            return false;
        }
        Usage usage = journal.usage();
        return need.diskBytes() > usage.roomBytes() - reserveFrom(need, usage);
    }

    private boolean lacksMemory(Need need) {
        long headroom = need.finishing() ? budgetBytes / HEADROOM_PARTS : 0;
        return need.memoryBytes() > 0 && usedBytes() + need.memoryBytes() - headroom > budgetBytes;
    }

    private long reserveFrom(Need need, Usage usage) {
        return need.finishing() ? waste.floorBytes(usage) : waste.reserveBytes(usage);
    }

    long usedBytes() {
        return store.memoryBytes() + store.branches.promisedBytes();
    }

    private boolean hasDiskToSpare() {
        Usage usage = journal.usage();
        long reserve = waste.reserveBytes(usage);
        return usage.roomBytes() > reserve + reserve / HEADROOM_PARTS;
    }

    private boolean hasMemoryToSpare() {
        return usedBytes() < budgetBytes - budgetBytes / HEADROOM_PARTS;
    }

    private static String size(long bytes) {
        return bytes < 1 << 20
                ? String.format(Locale.ROOT, "%.1f KiB", bytes / 1024.0)
                : String.format(Locale.ROOT, "%.1f MiB", bytes / 1024.0 / 1024);
    }

    private final class Shortage {
        private final String resource;
        private final BooleanSupplier eased;

        /** Is set for as long as the shortage lasts. */
        private final Timers.Timer review = new Timers.Timer(this::review);

        Shortage(String resource, BooleanSupplier eased) {
            this.resource = resource;
            this.eased = eased;
        }

        void note(Need need) {
            if (!review.isInHeap()) {
                LOG.warn("{}. Until then, sends wait and may be refused", explain(need));
            }
            timers.set(review, CALM_MILLIS);
        }

        private void review() {
            if (eased.getAsBoolean()) {
                LOG.info("The broker is no longer short of {}", resource);
            } else {
                timers.set(review, CALM_MILLIS);
            }
        }
    }
}
