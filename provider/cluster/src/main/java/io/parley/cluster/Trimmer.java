package io.parley.cluster;

import io.parley.broker.journal.Usage;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Trims the Raft log behind what the journal has on disk. It keeps one to two stretches, and more for a member that
 * is behind, for as long as they are less to send than a copy would be. It runs on the broker's thread.
 */
final class Trimmer {
    /** Ratis keeps an index of its entries in memory, so small ones count for more than their size. */
    private static final int ENTRY_BYTES = 4096;

    private static final int MOST_STRETCHES = 16;

    private final NodeFiles files;
    private final long stretchBytes;
    private final Supplier<Optional<Consensus>> consensus;
    private final BooleanSupplier copying;
    /** Where each stretch that the log still has ends. */
    private final ArrayDeque<Mark> ends = new ArrayDeque<>();

    private long bytes;

    /** While another node is copying this one's journal, it will need all the entries since. */
    Trimmer(NodeFiles files, long stretchBytes, Supplier<Optional<Consensus>> consensus, BooleanSupplier copying) {
        this.files = files;
        this.stretchBytes = stretchBytes;
        this.consensus = consensus;
        this.copying = copying;
    }

    void forget() {
        ends.clear();
        bytes = 0;
    }

    void count(int entryBytes) {
        bytes += entryBytes + ENTRY_BYTES;
    }

    /** The journal has stored all that is before the mark. */
    void reach(Mark mark, ReplicatedJournal journal) {
        if (bytes < stretchBytes) {
            return;
        }
        bytes = 0;
        ends.add(mark);
        Usage usage = journal.usage();
        boolean roomy = usage.roomBytes() > usage.reserveBytes() + 2 * stretchBytes;
        if (roomy && copying.getAsBoolean()) {
            return;
        }
        long most = roomy ? 1 + Math.min(MOST_STRETCHES, usage.sealedBytes() / stretchBytes) : 1;
        long everyoneHas = consensus
                .get()
                .map(Consensus::commitIndexes)
                .filter(indexes -> !indexes.isEmpty())
                .map(indexes -> Collections.min(indexes.values()))
                .orElse(-1L);
        Mark cut = null;
        while (ends.size() > most || (ends.size() > 1 && ends.element().index() < everyoneHas)) {
            cut = ends.remove();
        }
        if (cut != null) {
            trim(cut, journal);
        }
    }

    private void trim(Mark cut, ReplicatedJournal journal) {
        journal.afterLocalSync(() -> {
            files.update(state -> state.at(cut));
            consensus.get().ifPresent(running -> running.trim(cut.index()));
        });
    }
}
