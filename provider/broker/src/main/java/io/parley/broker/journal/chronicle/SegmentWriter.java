package io.parley.broker.journal.chronicle;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;

/**
 * Appends to one segment. A batch is a Chronicle document that stays open from its first item to the flush, so each
 * item is copied once, straight to its place in the file, and no batch is held on the heap.
 */
final class SegmentWriter {
    /** Room for Chronicle's header and indexes, a batch header, and the word that Chronicle clears after a document. */
    static final int OVERHEAD = 4096;

    private final Segment segment;
    private final FileChannel channel;
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;
    private final Bytes<?> bytes;
    private final byte[] scratch = new byte[16 << 10];
    private @Nullable DocumentContext document;
    private int batch;
    private int end = OVERHEAD;

    SegmentWriter(Segment segment, FileChannel channel, ChronicleQueue queue, ExcerptAppender appender) {
        this.segment = segment;
        this.channel = channel;
        this.queue = queue;
        this.appender = appender;
        bytes = appender.wire().bytes();
    }

    Segment segment() {
        return segment;
    }

    /** A descriptor to force the file through, since Chronicle's own sync is not durable. */
    FileChannel channel() {
        return channel;
    }

    long end() {
        return Position.of(segment.number(), end);
    }

    boolean fits(int itemSize) {
        return itemSize <= segment.size() - end - OVERHEAD;
    }

    boolean hasBatch() {
        return document != null;
    }

    void appendRecord(ByteBuffer record) {
        int length = record.remaining();
        beginItem();
        bytes.writeInt(length);
        for (int done = 0; done < length; done += scratch.length) {
            int part = Math.min(scratch.length, length - done);
            record.get(record.position() + done, scratch, 0, part);
            bytes.write(scratch, 0, part);
        }
        endItem(length);
    }

    long appendPayload(byte[] payload) {
        long position = beginItem();
        bytes.writeInt(Item.PAYLOAD | payload.length);
        bytes.writeInt(Item.checksum(payload, position));
        bytes.write(payload, 0, payload.length);
        endItem(payload.length);
        return position;
    }

    private long beginItem() {
        if (document == null) {
            document = appender.writingDocument();
            batch = (int) bytes.writePosition() - Segment.FRAME_BYTES;
            bytes.writeSkip(BatchHeader.BYTES);
        }
        return Position.of(segment.number(), (int) bytes.writePosition());
    }

    private void endItem(int length) {
        bytes.writeSkip(Item.aligned(length) - length);
        end = (int) bytes.writePosition();
    }

    /** Completes the open batch, if there is one, and returns the header of what is now the last batch. */
    BatchHeader finishBatch(BatchHeader last, long durable) {
        DocumentContext finished = document;
        if (finished == null) {
            return last;
        }
        BatchHeader header =
                last.next(Position.of(segment.number(), batch), durable, segment.checksum(batch, end, scratch));
        bytes.write(batch + Segment.FRAME_BYTES, header.encode());
        document = null;
        finished.close();
        return header;
    }

    /** Lets go of Chronicle, and takes back a batch that a failure left open. The channel stays open. */
    void closeQueue() {
        try (queue;
                appender) {
            if (document != null) {
                document.rollbackOnClose();
                document.close();
            }
        }
    }

    /** Gives the unused part of the file back. */
    void trim() throws IOException {
        channel.truncate((long) end + OVERHEAD);
    }
}
