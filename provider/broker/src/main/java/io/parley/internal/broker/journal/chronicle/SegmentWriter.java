package io.parley.internal.broker.journal.chronicle;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.parley.internal.broker.journal.format.BatchEnd;
import io.parley.internal.broker.journal.format.BatchHeader;
import io.parley.internal.broker.journal.format.DurableFiles;
import io.parley.internal.broker.journal.format.JournalDirectory;
import io.parley.internal.broker.journal.format.JournalItem;
import io.parley.internal.broker.journal.format.JournalPosition;
import io.parley.internal.broker.journal.format.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.IntPredicate;
import java.util.zip.CRC32C;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/**
 * Appends to one segment. A batch is a Chronicle document that stays open from its first item to the flush, so each
 * item is copied once, straight to its place in the file, and no batch is held on the heap.
 */
final class SegmentWriter {

    /** Zeros are forced in steps, so that a commit never queues behind many of them. */
    private static final int FORCE_BYTES = 1 << 20;

    /** The kernel caches pages as large as the writes, and a sync writes whole ones. Smaller ones slow large batches. */
    static final int ZERO_BYTES = 16 << 10;
    /** Chronicle's index is never read, so it is as small as can count the batches of the largest segment. */
    private static final int INDEX_COUNT = 32;

    private static final int INDEX_SPACING = 1 << 15;

    /** The JDK copies each write to direct memory, which it then keeps. */
    private static final int PIECE_BYTES = 128 << 10;

    private static final int LOAD_BYTES = 128 << 10;
    private static final int LOAD_LEAD_BYTES = 4 << 20;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(ZERO_BYTES);
    private static final byte[] PADDING = new byte[Integer.BYTES];

    private final Segment segment;
    private final SyncHandle syncHandle;
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;
    private final Bytes<?> bytes;
    private final byte[] scratch = new byte[16 << 10];
    private final ByteBuffer prefix =
            ByteBuffer.allocate(JournalItem.PAYLOAD_PREFIX).order(ByteOrder.LITTLE_ENDIAN);
    private final CRC32C checksum = new CRC32C();
    private @Nullable DocumentContext document;
    private int batch;

    /** Whether any item of the open batch was written through the mapping. */
    private boolean mapped;

    private int loaded;
    private int end = Segment.OVERHEAD;

    private SegmentWriter(Segment segment, SyncHandle syncHandle, ChronicleQueue queue, ExcerptAppender appender) {
        this.segment = segment;
        this.syncHandle = syncHandle;
        this.queue = queue;
        this.appender = appender;
        bytes = appender.wire().bytes();
    }

    /** Makes a segment whose name is durable, growing it for as long as the test of its size says so. */
    static SegmentWriter create(JournalDirectory files, int number, IntPredicate shouldGrow) throws IOException {
        Files.createDirectories(files.segmentDirectory(number));
        // Chronicle writes its table through a mapping too, so that also needs its space beforehand.
        Files.write(files.metadata(number), new byte[JournalDirectory.PAGE_BYTES]);
        FileChannel channel = FileChannel.open(files.precreated(number), CREATE_NEW, READ, WRITE);
        ChronicleQueue queue = null;
        SyncHandle file = null;
        try {
            long size = zero(channel, shouldGrow);
            ChronicleRuntime.load();
            queue = SingleChronicleQueueBuilder.binary(files.segmentDirectory(number))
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
            file = new SyncHandle(number, channel);
            file.forceAll();
            DurableFiles.sync(files.segmentDirectory(number));
            DurableFiles.sync(files.directory());
            return new SegmentWriter(Segment.map(files, number), file, queue, appender);
        } catch (IOException | RuntimeException | Error e) {
            try (channel;
                    SyncHandle opened = file) {
                if (queue != null) {
                    queue.close();
                }
            }
            throw e;
        }
    }

    /** Claims the space now: a full disk is then an IOException here, not a fault in the middle of an append. */
    private static int zero(FileChannel channel, IntPredicate shouldGrow) throws IOException {
        int size = 0;
        while (shouldGrow.test(size)) {
            DurableFiles.write(channel, ZEROS.duplicate(), size);
            size += ZERO_BYTES;
            if (size % FORCE_BYTES == 0) {
                channel.force(false);
            }
        }
        return size;
    }

    Segment segment() {
        return segment;
    }

    SyncHandle syncHandle() {
        return syncHandle;
    }

    long end() {
        return JournalPosition.of(segment.number(), end);
    }

    /** The size of the largest item that still fits. */
    int room() {
        return Math.max(0, segment.size() - end - Segment.OVERHEAD);
    }

    boolean fits(int itemSize) {
        return itemSize <= room();
    }

    boolean hasBatch() {
        return document != null;
    }

    /** Appends an item of a kind other than payload, and returns its position. */
    long append(int kind, ByteBuffer item) {
        int length = item.remaining();
        long position = beginItem();
        write(prefix.putInt(0, kind | length).array(), JournalItem.TAG_BYTES);
        for (int done = 0; done < length; done += scratch.length) {
            int part = Math.min(scratch.length, length - done);
            item.get(item.position() + done, scratch, 0, part);
            write(scratch, part);
        }
        endItem(length);
        return position;
    }

    long appendPayload(byte[] payload) {
        long position = beginItem();
        write(prefixOf(payload, position), JournalItem.PAYLOAD_PREFIX);
        write(payload, payload.length);
        endItem(payload.length);
        return position;
    }

    /** Writes through the file, which takes no page faults and reports a failure at once. */
    long appendLargePayload(byte[] payload) throws IOException {
        long position = beginItem();
        writeToFile(prefixOf(payload, position), JournalItem.PAYLOAD_PREFIX);
        writeToFile(payload, payload.length);
        writeToFile(PADDING, JournalItem.aligned(payload.length) - payload.length);
        end = (int) bytes.writePosition();
        return position;
    }

    private byte[] prefixOf(byte[] payload, long position) {
        return prefix.putInt(0, JournalItem.PAYLOAD | payload.length)
                .putInt(JournalItem.TAG_BYTES, JournalItem.checksum(payload, position))
                .array();
    }

    private long beginItem() {
        if (document == null) {
            document = appender.writingDocument();
            batch = (int) bytes.writePosition() - Segment.FRAME_BYTES;
            bytes.writeSkip(BatchHeader.BYTES);
            checksum.reset();
            mapped = false;
        }
        return JournalPosition.of(segment.number(), (int) bytes.writePosition());
    }

    private void write(byte[] source, int length) {
        bytes.write(source, 0, length);
        checksum.update(source, 0, length);
        mapped = true;
    }

    private void writeToFile(byte[] source, int length) throws IOException {
        for (int done = 0; done < length; done += PIECE_BYTES) {
            int part = Math.min(PIECE_BYTES, length - done);
            syncHandle.write(ByteBuffer.wrap(source, done, part).slice(), bytes.writePosition());
            checksum.update(source, done, part);
            bytes.writeSkip(part);
        }
    }

    private void endItem(int length) {
        write(PADDING, JournalItem.aligned(length) - length);
        end = (int) bytes.writePosition();
    }

    /** Completes the open batch, if there is one, and returns the end of what is now the last batch. */
    BatchEnd finishBatch(BatchEnd last, long durable) {
        DocumentContext finished = document;
        if (finished == null) {
            return last;
        }
        BatchHeader header =
                last.header().next(JournalPosition.of(segment.number(), batch), durable, (int) checksum.getValue());
        bytes.write(batch + Segment.FRAME_BYTES, header.encode());
        document = null;
        finished.close();
        // A store to a page that faults is skipped, and Java 17 may not say so until after the sync.
        BatchEnd written = new BatchEnd(header, end());
        if (!(mapped ? written.equals(segment.verifyNext(batch, scratch)) : segment.holds(written))) {
            throw JournalDirectory.damage(segment.file(), batch, "the batch does not read back as it was written");
        }
        loadAhead();
        return written;
    }

    /**
     * The kernel may have dropped the zeroed pages from its cache. Left to read them ahead by itself, it would make large
     * pages of them, and every sync would write a whole one. Pages that are asked for stay small.
     */
    private void loadAhead() {
        loaded = Math.max(loaded, end);
        if (loaded - end < LOAD_LEAD_BYTES && loaded < segment.size()) {
            int from = loaded;
            loaded = Math.min(segment.size(), from + LOAD_BYTES);
            MappedByteBuffer step = (MappedByteBuffer) segment.slice(from, loaded);
            // Touching pages that the kernel has read ahead would keep it reading ahead, to the end of the segment.
            if (!step.isLoaded()) {
                step.load();
            }
        }
    }

    /** Lets go of Chronicle, and takes back a batch that a failure left open. The file stays open. */
    void closeChronicle() {
        try (queue;
                appender) {
            if (document != null) {
                document.rollbackOnClose();
                document.close();
            }
        }
    }
}
