package io.parley.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.JournalException;
import io.parley.broker.journal.chronicle.ChronicleJournal;
import io.parley.broker.runtime.Standby;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of the cluster's state: it passes the committed log to the engine, and makes that lead or follow. It
 * runs on the broker's thread, but for what says otherwise.
 */
final class Replica {
    private final NodeFiles files;
    private final long segmentBytes;
    private final Trimmer trimmer;
    private final Standby standby;

    private @Nullable ReplicatedJournal journal;
    private boolean installing;
    private ByteString incomplete = ByteString.EMPTY;
    private long lastIndex;
    private volatile Mark mark = Mark.origin(0);
    private volatile @Nullable Reign serving;

    Replica(NodeFiles files, long segmentBytes, Trimmer trimmer, Standby standby) {
        this.files = files;
        this.segmentBytes = segmentBytes;
        this.trimmer = trimmer;
        this.standby = standby;
        files.findState().ifPresent(state -> goOnFrom(state.mark()));
    }

    /** How far the log has been applied. Any thread may ask. */
    Mark mark() {
        return mark;
    }

    /** Whether the engine serves clients. Any thread may ask. */
    boolean leads() {
        Reign reign = serving;
        return reign != null && !reign.isOver();
    }

    /** Runs a task on the broker's thread, from another, and waits for it unless the broker stops. */
    <T> T call(Callable<T> task) throws IOException {
        CompletableFuture<T> result = new CompletableFuture<>();
        standby.execute(() -> {
            try {
                result.complete(task.call());
            } catch (Exception e) {
                result.completeExceptionally(e);
            }
        });
        while (!standby.isStopping()) {
            try {
                return result.get(100, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                // A broker that is stopping drops its tasks.
            } catch (ExecutionException | InterruptedException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
        throw new IOException("The broker is stopping");
    }

    ReplicatedJournal journal() {
        return requireNonNull(journal);
    }

    /** For the next engine, when the last one's journal has been closed. */
    Journal openJournal() {
        if (installing) {
            installing = false;
            try {
                files.install();
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot install the copy in " + files.data + ": " + e, e);
            }
            goOnFrom(files.state().mark());
        }
        journal = new ReplicatedJournal(ChronicleJournal.open(files.data, segmentBytes), standby::fail);
        return journal;
    }

    /** Replaces all that this node has with the copy that it has received. Ratis must be closed. */
    Mark install() {
        installing = true;
        try {
            standby.rebuild();
        } catch (RuntimeException e) {
            standby.fail(e);
        }
        return mark;
    }

    Mark goOnFrom(Mark start) {
        mark = start;
        lastIndex = start.index();
        incomplete = ByteString.EMPTY;
        trimmer.forget();
        return start;
    }

    /** Takes a committed entry. Each run of Ratis begins at the stored mark, so it may have been here before. */
    void apply(long term, long index, ByteString bytes) {
        Entry entry = Entry.decode(bytes);
        if (index <= lastIndex || entry.term() != term) {
            return;
        }
        lastIndex = index;
        trimmer.count(bytes.size());
        if (entry instanceof Entry.Opening opening) {
            stepDown();
            incomplete = ByteString.EMPTY;
            mark = new Mark(term, index, mark.records(), opening);
        } else if (entry instanceof Entry.Piece piece) {
            incomplete = incomplete.concat(piece.part().bytes());
            if (piece.last()) {
                apply(piece.part().with(incomplete));
                incomplete = ByteString.EMPTY;
                mark = new Mark(term, index, piece.part().after(), mark.opening());
                trimmer.reach(mark, journal());
            }
        }
    }

    /** Each reign's opening ends the last, so a shipment that finds the engine leading is its own. */
    private void apply(Shipment shipment) {
        long known = journal().records();
        if (shipment.before() != mark.records() || known < shipment.before()) {
            throw outOfStep(shipment.before());
        }
        if (journal().reign() != null) {
            journal().storeUpTo(shipment.position());
        } else if (known < shipment.after()) {
            shipment.unpack(known, journal(), standby::follow);
        }
    }

    /** Called once the reign's opening has been applied. */
    void lead(Reign reign) {
        if (reign.isOver() || mark.opening().term() != reign.term) {
            reign.end();
            return;
        }
        if (journal().records() != mark.records()) {
            throw outOfStep(mark.records());
        }
        journal().lead(reign);
        standby.lead();
        serving = reign;
        reign.whenOver(() -> standby.execute(() -> {
            if (journal().reign() == reign) {
                stepDown();
            }
        }));
    }

    /** The engine has applied records that may never be committed, so it is built again from those that are. */
    private void stepDown() {
        Reign reign = journal().reign();
        if (reign != null) {
            reign.end();
            standby.rebuild();
        }
    }

    private JournalException outOfStep(long expected) {
        return new JournalException("The journal in " + files.data + " has "
                + journal().records() + " of the cluster's records where the Raft log expects " + expected + ". "
                + NodeFiles.WIPE_IT);
    }
}
