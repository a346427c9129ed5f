package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.Usage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps restart time and disk use in step with live data. Each round writes a {@link Checkpoint} and, on the way,
 * copies what is left out of the emptiest segments, so that the journal can delete them. A round goes in short steps,
 * each of which waits for the disk, so that neither a request nor a sync is ever behind much of it.
 */
final class Compactor {
    private static final int MOST_ITEMS_PER_STEP = 8192;
    private static final int SMALL_SEGMENTS_ALLOWED = 12;
    private static final long SEGMENT_POLL_MILLIS = 5;
    private static final int SEGMENT_POLLS = 200;
    private static final long SHORTEST_REST_MILLIS = 100;
    private static final long LONGEST_REST_MILLIS = 10_000;

    private final Store store;
    private final Journal journal;
    private final Outbox outbox;
    private final Timers timers;
    private final Timers.Timer turn = new Timers.Timer(this::takeTurn);

    private @Nullable Round round;

    /** A turn has been arranged, or is waiting for the disk. */
    private boolean busy;

    private int polls;

    /** Where the journal ended after a round that gained nothing. Until more happens, so would the next. */
    private long futileAt = -1;

    /** What was live then. Consuming messages that are not durable changes this, and writes nothing. */
    private long futileLiveBytes;

    private record Round(Checkpoint checkpoint, Relocation relocation, Map<Integer, Long> sealed, long startNanos) {}

    Compactor(Store store, Journal journal, Outbox outbox, Timers timers) {
        this.store = store;
        this.journal = journal;
        this.outbox = outbox;
        this.timers = timers;
    }

    /** Arranges a round, if one is due. */
    void consider() {
        if (!busy && isDue(journal.usage())) {
            busy = true;
            timers.set(turn, 0);
        }
    }

    /** The room to keep from new messages. It lets consumers reply until they have emptied enough to pay for a round. */
    long reserveBytes(Usage usage) {
        return usage.reserveBytes() + 3 * checkpointCost(usage);
    }

    /** The room to keep even from replies: for a round, and for acknowledgements. */
    long floorBytes(Usage usage) {
        return usage.reserveBytes() / 4 + 3 * checkpointCost(usage) / 2;
    }

    private boolean isDue(Usage usage) {
        // A checkpoint costs in proportion to the index, so a large one is made less often.
        long longestReplay = 4 * (usage.segmentBytes() + checkpointCost(usage));
        return (journal.end() != futileAt || store.contents.liveBytes() != futileLiveBytes)
                && (usage.replayBytes() > longestReplay || isWasteful(usage))
                && usage.roomBytes() > checkpointCost(usage);
    }

    private boolean isWasteful(Usage usage) {
        long live = store.contents.liveBytes();
        long tolerated = isShort(usage) ? usage.segmentBytes() / 2 : live / 2 + 2 * usage.segmentBytes();
        return usage.sealedBytes() - live > tolerated + checkpointCost(usage)
                || usage.sealedSegments() > 2 * usage.sealedBytes() / usage.segmentBytes() + SMALL_SEGMENTS_ALLOWED;
    }

    private boolean isShort(Usage usage) {
        return usage.roomBytes() < 2 * reserveBytes(usage);
    }

    /** Whether a round would free more than its checkpoint takes. Waste that is spread thinly frees nothing. */
    private boolean wouldPay(Usage usage) {
        Map<Integer, Long> sealed = journal.sealedSegments();
        return chooseSegments(sealed, usage).stream()
                        .mapToLong(segment -> requireNonNull(sealed.get(segment)) - store.contents.liveBytes(segment))
                        .sum()
                > checkpointCost(usage);
    }

    /** About the size of the next checkpoint, or more. */
    private long checkpointCost(Usage usage) {
        long usual = store.memoryBytes() / 4 + store.catalogBytes();
        // The last one is no guide once most of what it held has been consumed.
        long most = store.memoryBytes() + store.catalogBytes() + store.branches.promisedBytes();
        return Math.max(usual, Math.min(usage.checkpointBytes(), most));
    }

    private void takeTurn() {
        Usage usage = journal.usage();
        if (round == null && !isDue(usage)) {
            busy = false;
        } else if (round == null && isShort(usage) && !wouldPay(usage)) {
            noteFutile();
            // Soon, before replies have taken the room to copy into. Asking takes longer with more segments.
            timers.set(turn, SEGMENT_POLL_MILLIS + usage.sealedSegments() / 16);
        } else if (wouldWaitForSegment(usage) && polls++ < SEGMENT_POLLS) {
            timers.set(turn, SEGMENT_POLL_MILLIS);
        } else {
            polls = 0;
            long restMillis = step(round == null ? begin(usage) : round, usage);
            outbox.require(journal.end());
            outbox.whenDurable(() -> timers.set(turn, restMillis));
        }
    }

    private void noteFutile() {
        futileAt = journal.end();
        futileLiveBytes = store.contents.liveBytes();
    }

    private static boolean wouldWaitForSegment(Usage usage) {
        return usage.readyBytes() < Math.min(2L * Checkpoint.STEP_BYTES, usage.segmentBytes() / 4)
                && usage.roomBytes() > usage.segmentBytes();
    }

    private Round begin(Usage usage) {
        Map<Integer, Long> sealed = journal.sealedSegments();
        Relocation relocation = new Relocation(store.contents, chooseSegments(sealed, usage));
        Checkpoint checkpoint = new Checkpoint(store, journal, timers, relocation);
        store.checkpoint = checkpoint;
        round = new Round(checkpoint, relocation, sealed, timers.nowNanos());
        return round;
    }

    /** Returns how long to leave before the next turn. */
    private long step(Round current, Usage usage) {
        long unwritten = Math.max(0, checkpointCost(usage) - current.checkpoint.writtenBytes());
        if (usage.roomBytes() < unwritten + Math.min(2L * Checkpoint.STEP_BYTES, usage.reserveBytes() / 4)) {
            current.relocation.stopCopying();
        }
        // Small segments are for small amounts of data, and get steps to match.
        if (!current.checkpoint.step((int) Math.min(MOST_ITEMS_PER_STEP, 1 + usage.segmentBytes() / 512))) {
            return 0;
        }
        store.checkpoint = null;
        round = null;
        current.sealed.keySet().removeAll(journal.sealedSegments().keySet());
        long freed = current.sealed.values().stream().mapToLong(Long::longValue).sum();
        long spent = current.relocation.copiedBytes() + journal.usage().checkpointBytes();
        // The margin is for what the estimates leave out, so that rounds cannot go on freeing each other's leavings.
        if (freed > spent + spent / 4 + usage.segmentBytes() / 2) {
            return 0;
        }
        noteFutile();
        long tookMillis = TimeUnit.NANOSECONDS.toMillis(timers.nowNanos() - current.startNanos);
        return Math.min(SHORTEST_REST_MILLIS + 4 * tookMillis, LONGEST_REST_MILLIS);
    }

    /** The emptiest first, for as much copying as is worth a round and leaves the disk under twice the live data. */
    private Set<Integer> chooseSegments(Map<Integer, Long> sealed, Usage usage) {
        double fullest = isWasteful(usage) ? 0.75 : 0.25;
        long budget = Math.min(
                Math.min(
                        store.contents.liveBytes() / 4 + usage.segmentBytes(),
                        4 * (usage.segmentBytes() + checkpointCost(usage))),
                (usage.roomBytes() - checkpointCost(usage)) / 2);
        List<Map.Entry<Integer, Long>> segments = new ArrayList<>(sealed.entrySet());
        segments.sort(Comparator.comparingDouble(segment -> fullness(segment, usage)));
        Set<Integer> chosen = new HashSet<>();
        for (Map.Entry<Integer, Long> segment : segments) {
            long live = store.contents.liveBytes(segment.getKey());
            if (fullness(segment, usage) < fullest && live <= budget) {
                budget -= live;
                chosen.add(segment.getKey());
            }
        }
        return chosen;
    }

    /** A small segment counts as partly empty, so that small ones are merged. */
    private double fullness(Map.Entry<Integer, Long> segment, Usage usage) {
        return (double) store.contents.liveBytes(segment.getKey())
                / Math.max(segment.getValue(), usage.segmentBytes() * 3 / 4);
    }
}
