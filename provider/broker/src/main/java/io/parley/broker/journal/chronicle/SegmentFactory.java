package io.parley.broker.journal.chronicle;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/**
 * Makes the next segment in the background, so that a roll only swaps a reference. The segments of a run start small
 * and grow to the full size, which keeps a start quick and a short run cheap.
 */
final class SegmentFactory implements Closeable {
    private static final int FIRST_BYTES = 1 << 20;
    private static final int GROWTH = 4;
    /** Larger writes make the kernel cache larger pages, and every sync would write a whole one. */
    private static final int PAGE_BYTES = 4096;
    /** Zeros are forced in steps, so that a commit never queues behind many of them. */
    private static final int FORCE_BYTES = 4 << 20;
    /** Chronicle's index is never read, so it is as small as can count the batches of the largest segment. */
    private static final int INDEX_COUNT = 32;

    private static final int INDEX_SPACING = 1 << 15;

    private final Layout layout;
    private final int segmentBytes;
    private int number;
    private int capacity;
    private @Nullable SegmentWriter retired;
    private @Nullable Spare spare;
    private volatile boolean abandoned;

    private record Spare(Thread thread, CompletableFuture<SegmentWriter> writer) {}

    SegmentFactory(Layout layout, int segmentBytes, int firstNumber) {
        this.layout = layout;
        this.segmentBytes = segmentBytes;
        number = firstNumber;
        capacity = Math.min(FIRST_BYTES, segmentBytes);
    }

    /** Starts making the next segment, unless that has been done. */
    void prepare() {
        if (spare == null) {
            spare = start(capacity);
        }
    }

    private Spare start(int bytes) {
        CompletableFuture<SegmentWriter> writer = new CompletableFuture<>();
        SegmentWriter full = retired;
        retired = null;
        Thread thread = new Thread(
                () -> {
                    try {
                        if (full != null) {
                            full.closeQueue();
                        }
                        writer.complete(create(bytes));
                    } catch (IOException | RuntimeException | Error e) {
                        writer.completeExceptionally(e);
                    }
                },
                "parley-journal-segment");
        thread.setDaemon(true);
        thread.start();
        return new Spare(thread, writer);
    }

    /** Returns the next segment, with room for the item, in exchange for the full one. */
    SegmentWriter take(int itemSize, @Nullable SegmentWriter full) throws IOException {
        int needed = itemSize + 2 * SegmentWriter.OVERHEAD;
        if (needed > capacity) {
            discardSpare();
            spare = start(needed);
        }
        Spare ready = spare == null ? start(capacity) : spare;
        spare = ready;
        join(ready.thread());
        try {
            SegmentWriter writer = ready.writer().join();
            spare = null;
            retired = full;
            number++;
            capacity = (int)
                    Math.min(segmentBytes, (long) GROWTH * writer.segment().size());
            return writer;
        } catch (CompletionException e) {
            throw new IOException("cannot create " + layout.queue(number) + ": " + e.getCause(), e.getCause());
        }
    }

    private SegmentWriter create(int bytes) throws IOException {
        Files.createDirectories(layout.queue(number));
        FileChannel channel = FileChannel.open(layout.precreated(number), CREATE_NEW, WRITE);
        ChronicleQueue queue = null;
        try {
            long size = zero(channel, bytes);
            ChronicleRuntime.load();
            queue = SingleChronicleQueueBuilder.binary(layout.queue(number))
                    .rollCycle(RollCycles.FAST_DAILY)
                    .timeProvider(() -> 0)
                    .syncMode(SyncMode.NONE)
                    .checkInterrupts(false)
                    .indexCount(INDEX_COUNT)
                    .indexSpacing(INDEX_SPACING)
                    // A document may fill a quarter of a block, so this lets any batch be a single document.
                    .blockSize(4 * size)
                    .build();
            ExcerptAppender appender = queue.createAppender();
            appender.singleThreadedCheckDisabled(true);
            // Beginning a document makes Chronicle adopt the file, map it and write its header.
            try (DocumentContext document = appender.writingDocument()) {
                document.rollbackOnClose();
            }
            // Chronicle has stretched the file over its whole block, of which only the zeroed part is ever touched.
            channel.truncate(size);
            Layout.syncDirectory(layout.queue(number));
            Layout.syncDirectory(layout.directory());
            return new SegmentWriter(Segment.map(layout, number), channel, queue, appender);
        } catch (IOException | RuntimeException | Error e) {
            try (channel) {
                if (queue != null) {
                    queue.close();
                }
            }
            throw e;
        }
    }

    /** Claims the space now: a full disk is then an IOException here, not a fault in the middle of an append. */
    private long zero(FileChannel channel, int bytes) throws IOException {
        ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
        long size = 0;
        while (size < bytes) {
            if (abandoned) {
                throw new CancellationException();
            }
            size += channel.write(page.clear(), size);
            if (size % FORCE_BYTES == 0) {
                channel.force(false);
            }
        }
        return size;
    }

    private void discardSpare() throws IOException {
        Spare unused = spare;
        if (unused == null) {
            return;
        }
        spare = null;
        abandoned = true;
        join(unused.thread());
        abandoned = false;
        if (!unused.writer().isCompletedExceptionally()) {
            SegmentWriter writer = unused.writer().join();
            writer.channel().close();
            writer.closeQueue();
        }
        layout.delete(number);
    }

    /** Waits even if interrupted, since the thread must not touch the directory once the lock is gone. */
    private static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() throws IOException {
        discardSpare();
        if (retired != null) {
            retired.closeQueue();
        }
    }
}
