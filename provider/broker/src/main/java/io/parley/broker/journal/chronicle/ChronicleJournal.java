package io.parley.broker.journal.chronicle;

import io.parley.broker.journal.Journal;
import io.parley.broker.journal.JournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The journal in a local directory: a chain of checksummed batches, in one Chronicle queue per segment. */
public final class ChronicleJournal implements Journal {
    /** The segment size to use unless there is a reason for another. */
    public static final long DEFAULT_SEGMENT_BYTES = 64L << 20;

    private static final long MINIMUM_SEGMENT_BYTES = 64L << 10;
    private static final long MAXIMUM_SEGMENT_BYTES = 512L << 20;

    private final Layout layout;
    private final ControlFile control;
    private final Recovery recovery;
    private final List<Segment> segments;
    private final SegmentFactory factory;
    private final Syncer syncer;
    private @Nullable SegmentWriter writer;
    private BatchHeader last;
    private long end;
    private volatile @Nullable JournalException failure;
    private volatile boolean closed;

    private ChronicleJournal(Layout layout, ControlFile control, int segmentBytes) throws IOException {
        this.layout = layout;
        this.control = control;
        recovery = new Recovery(layout, control);
        recovery.settle();
        segments = new ArrayList<>(recovery.segments());
        last = recovery.last();
        end = recovery.end();
        syncer = new Syncer(control, end);
        // Chronicle cannot append after a torn tail, so no segment is ever reopened for writing.
        factory = new SegmentFactory(layout, segmentBytes, Position.segment(end) + 1);
        factory.prepare();
    }

    /**
     * Locks the directory, creating it if need be, verifies all that it holds and drops a torn tail.
     *
     * @param segmentBytes the size that segments grow to, from 64 KiB to 512 MiB. It may differ from run to run.
     * @throws JournalException if the JVM lacks a flag, or the directory is in use, damaged or of a newer format. No
     *     file has then been changed.
     */
    public static Journal open(Path directory, long segmentBytes) {
        ChronicleRuntime.check();
        if (segmentBytes < MINIMUM_SEGMENT_BYTES || segmentBytes > MAXIMUM_SEGMENT_BYTES) {
            throw new JournalException("The segment size must be from 64 KiB to 512 MiB, not " + segmentBytes + " B");
        }
        Layout layout = new Layout(directory.toAbsolutePath());
        try {
            create(layout.directory());
            ControlFile control = ControlFile.lock(layout);
            try {
                return new ChronicleJournal(layout, control, (int) segmentBytes);
            } catch (IOException | RuntimeException | Error e) {
                control.close();
                throw e;
            }
        } catch (IOException | InternalError e) {
            throw new JournalException("Cannot open the journal in " + layout.directory() + ": " + e, e);
        }
    }

    /** The directory's own name is synced along with the control file, whoever made it. */
    private static void create(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent == null || Files.isDirectory(directory)) {
            return;
        }
        if (Files.exists(directory)) {
            throw new JournalException("The journal needs a directory, but " + directory + " is a file");
        }
        if (!Files.isDirectory(parent)) {
            create(parent);
            Layout.syncParent(parent);
        }
        Files.createDirectories(directory);
    }

    @Override
    public void replay(Consumer<ByteBuffer> reader) {
        requireUsable();
        try {
            recovery.replay(reader);
        } catch (JournalException | InternalError e) {
            throw fail(e);
        }
    }

    @Override
    public void appendRecord(ByteBuffer record) {
        admit(record.remaining());
        try {
            SegmentWriter target = writerFor(Item.size(record.remaining()));
            target.appendRecord(record);
            appended(target);
        } catch (IOException | RuntimeException | InternalError e) {
            throw fail(e);
        }
    }

    @Override
    public long appendPayload(byte[] payload) {
        admit(payload.length);
        try {
            SegmentWriter target = writerFor(Item.size(Item.PAYLOAD | payload.length));
            long position = target.appendPayload(payload);
            appended(target);
            return position;
        } catch (IOException | RuntimeException | InternalError e) {
            throw fail(e);
        }
    }

    private void admit(int length) {
        requireUsable();
        if (length > Item.MAXIMUM_LENGTH) {
            throw new IllegalArgumentException("A journal item holds at most 256 MiB, not " + length + " B");
        }
    }

    private SegmentWriter writerFor(int itemSize) throws IOException {
        if (writer != null && writer.fits(itemSize)) {
            return writer;
        }
        flush();
        SegmentWriter next = factory.take(itemSize, writer);
        writer = next;
        segments.add(next.segment());
        syncer.add(next.segment().number(), next.channel());
        return next;
    }

    private void appended(SegmentWriter target) {
        end = target.end();
        // Early enough to be ready in time, and late enough that a run which writes little never pays for it.
        if (Position.offset(end) > target.segment().size() / 4) {
            factory.prepare();
        }
    }

    @Override
    public byte[] readPayload(long position) {
        requireUsable();
        try {
            int segment = Position.segment(position);
            if (segment < 1 || position >= end) {
                throw new JournalException("The journal in " + layout.directory() + " has no position " + position);
            }
            return segments.get(segment - 1).payload(Position.offset(position));
        } catch (JournalException | InternalError e) {
            throw fail(e);
        }
    }

    @Override
    public long end() {
        return end;
    }

    @Override
    public void flush() {
        requireUsable();
        if (writer == null || !writer.hasBatch()) {
            return;
        }
        try {
            last = writer.finishBatch(last, syncer.durable());
            syncer.flushed(end);
        } catch (RuntimeException | InternalError e) {
            throw fail(e);
        }
    }

    @Override
    public synchronized long sync() {
        requireUsable();
        try {
            return syncer.sync();
        } catch (IOException | InternalError e) {
            throw fail(e);
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        // An interrupt would close the channels before they are forced.
        boolean interrupted = Thread.interrupted();
        try (control;
                syncer;
                factory) {
            finish();
        } catch (IOException | RuntimeException | InternalError e) {
            throw fail(e);
        } finally {
            closed = true;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** After a failure nothing more is synced: a second force can succeed though the data is lost. */
    private void finish() throws IOException {
        try {
            if (failure == null) {
                flush();
                sync();
                control.seal();
            }
        } finally {
            if (writer != null) {
                writer.closeQueue();
            }
        }
        if (writer != null && failure == null) {
            writer.trim();
        }
    }

    private void requireUsable() {
        JournalException cause = failure;
        if (cause != null) {
            throw new JournalException(String.valueOf(cause.getMessage()), cause);
        }
        if (closed) {
            throw new JournalException("The journal in " + layout.directory() + " is closed");
        }
    }

    private JournalException fail(Throwable cause) {
        JournalException exception = cause instanceof JournalException known
                ? known
                : new JournalException("The journal in " + layout.directory() + " has failed: " + cause, cause);
        failure = exception;
        return exception;
    }
}
