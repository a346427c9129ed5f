package io.parley.broker.journal.chronicle;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads one segment through a read-only mapping, which also shows the batch being written. Chronicle's tailer is not
 * used because it trusts the lengths and indexes in the file, and may write to it.
 */
final class Segment {
    /** Each Chronicle document starts with a word that holds its length and two flags. */
    static final int FRAME_BYTES = Integer.BYTES;

    static final int ITEMS_AT = FRAME_BYTES + BatchHeader.BYTES;

    private static final int FLAGS = 0xC000_0000;
    private static final int METADATA = 0x4000_0000;
    private static final int MAXIMUM_FILE_BYTES = 1 << 30;

    private final int number;
    private final Path file;
    private final ByteBuffer content;

    private Segment(int number, Path file, ByteBuffer content) {
        this.number = number;
        this.file = file;
        this.content = content.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A segment whose file is missing reads as empty. */
    static Segment map(Layout layout, int number) throws IOException {
        Path file = layout.file(number);
        if (Files.notExists(file)) {
            return new Segment(number, file, ByteBuffer.allocate(0));
        }
        try (FileChannel channel = FileChannel.open(file)) {
            long size = Math.min(channel.size(), MAXIMUM_FILE_BYTES);
            return new Segment(number, file, channel.map(FileChannel.MapMode.READ_ONLY, 0, size));
        }
    }

    int number() {
        return number;
    }

    Path file() {
        return file;
    }

    int size() {
        return content.limit();
    }

    ByteBuffer slice(int from, int to) {
        return content.slice(from, to - from);
    }

    /** Where the next batch would start, past any of Chronicle's own documents at the offset. */
    int skipMetadata(int offset) {
        int at = offset;
        for (int end = endOf(at, METADATA); end > 0; end = endOf(at, METADATA)) {
            at = end;
        }
        return at;
    }

    /** The end of the complete document of that kind at the offset, or -1 if there is none within the file. */
    private int endOf(int offset, int kind) {
        if (offset > size() - FRAME_BYTES) {
            return -1;
        }
        int frame = content.getInt(offset);
        int length = Item.aligned(frame & ~FLAGS);
        return (frame & FLAGS) == kind && length <= size() - offset - FRAME_BYTES ? offset + FRAME_BYTES + length : -1;
    }

    @Nullable
    BatchHeader header(int batch) {
        return BatchHeader.decode(content, batch + FRAME_BYTES);
    }

    /** The end of the batch, or -1 if its length or its items are not as they were written. */
    int verify(int batch, BatchHeader header, byte[] scratch) {
        int end = endOf(batch, 0);
        boolean sound = end >= batch + ITEMS_AT
                && content.getInt(batch) == end - batch - FRAME_BYTES
                && checksum(batch, end, scratch) == header.checksum();
        return sound ? end : -1;
    }

    /** The checksum of a batch's items. */
    int checksum(int batch, int end, byte[] scratch) {
        CRC32C crc = new CRC32C();
        // An unreadable page gives an InternalError while it is copied, but would crash the JVM inside CRC32C.
        for (int at = batch + ITEMS_AT; at < end; at += scratch.length) {
            int length = Math.min(scratch.length, end - at);
            content.get(at, scratch, 0, length);
            crc.update(scratch, 0, length);
        }
        return (int) crc.getValue();
    }

    /** The highest durable position in any header from the offset on, found without trusting any length. */
    long highestDurable(int offset, long identity) {
        long highest = 0;
        for (int at = offset; at <= size() - ITEMS_AT; at += Integer.BYTES) {
            if (content.getLong(at + FRAME_BYTES) == identity) {
                BatchHeader header = header(at);
                if (header != null && header.position() == Position.of(number, at)) {
                    highest = Math.max(highest, header.durable());
                }
            }
        }
        return highest;
    }

    /** Passes on the records before the offset, up to which the batches have been verified. */
    void replay(int end, Consumer<ByteBuffer> reader) {
        int at = 0;
        while (at < end) {
            int batch = skipMetadata(at);
            int batchEnd = endOf(batch, 0);
            if (batchEnd < 0) {
                throw Layout.damage(file, batch, "the batch has changed since it was verified");
            }
            at = batch + ITEMS_AT;
            while (at < batchEnd) {
                int tag = content.getInt(at);
                if (!Item.isPayload(tag)) {
                    reader.accept(content.slice(at + Item.RECORD_PREFIX, tag));
                }
                at += Item.size(tag);
            }
        }
    }

    byte[] payload(int offset) {
        int room = size() - Item.PAYLOAD_PREFIX - offset;
        int tag = offset >= 0 && room >= 0 ? content.getInt(offset) : 0;
        if (!Item.isPayload(tag) || Item.length(tag) > room) {
            throw Layout.damage(file, offset, "no payload starts there");
        }
        byte[] payload = new byte[Item.length(tag)];
        content.get(offset + Item.PAYLOAD_PREFIX, payload);
        if (content.getInt(offset + Integer.BYTES) != Item.checksum(payload, Position.of(number, offset))) {
            throw Layout.damage(file, offset, "the payload fails its checksum");
        }
        return payload;
    }
}
