package io.parley.broker.journal.chronicle;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.parley.broker.journal.JournalException;
import java.io.Closeable;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The file that locks the directory and holds the format version, the journal's identity and the durable mark.
 *
 * <p>The mark is stored to mapped memory after each sync. That costs no system call and outlives a kill, so damage to
 * the very last batch is not taken for a torn tail. A power cut may leave an older mark, which is still true.
 */
final class ControlFile implements Closeable {
    static final int FORMAT = 1;
    static final int FORMAT_AT = 16;
    /** Two copies of the mark, each followed by its complement. They are written in turn, so one is always whole. */
    static final int MARKS_AT = 40;

    private static final ByteBuffer MAGIC = ByteBuffer.wrap("Parley journal\n\0".getBytes(US_ASCII));
    private static final int IDENTITY_AT = 24;
    private static final int MARK_BYTES = 2 * Long.BYTES;
    private static final int BYTES = MARKS_AT + 2 * MARK_BYTES;

    private final FileChannel gate;
    private final FileChannel channel;
    private final ByteBuffer content;
    private boolean unsealed;

    private ControlFile(FileChannel gate, FileChannel channel, Layout layout) throws IOException {
        this.gate = gate;
        this.channel = channel;
        if (channel.tryLock() == null) {
            throw inUse(layout, "another process");
        }
        if (layout.segments().isEmpty()) {
            establish(layout);
        }
        long size = channel.size();
        content = channel.map(FileChannel.MapMode.READ_WRITE, 0, Math.min(size, BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        check(layout.control());
    }

    static ControlFile lock(Layout layout) throws IOException {
        // Closing any descriptor of a file drops the process's lock on it. So a second opener in this JVM, from any
        // class loader, is turned away before it opens the file, by the JVM's record of a lock on the directory.
        FileChannel gate = FileChannel.open(layout.directory());
        FileChannel channel = null;
        try {
            gate.lock(0, Long.MAX_VALUE, true);
            if (!layout.segments().isEmpty() && Files.notExists(layout.control())) {
                throw Layout.damage(layout.control(), 0, "the file is missing, though there are segments beside it");
            }
            channel = FileChannel.open(layout.control(), CREATE, READ, WRITE);
            return new ControlFile(gate, channel, layout);
        } catch (IOException | RuntimeException | InternalError e) {
            try (gate) {
                if (channel != null) {
                    channel.close();
                }
            }
            if (e instanceof OverlappingFileLockException) {
                throw inUse(layout, "this process");
            }
            throw e;
        }
    }

    private static JournalException inUse(Layout layout, String where) {
        return new JournalException("The directory " + layout.directory() + " is in use by a broker in " + where);
    }

    /** Makes the file durable before there is any segment, finishing the work of a first start that crashed. */
    private void establish(Layout layout) throws IOException {
        ByteBuffer fresh = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        channel.read(fresh, 0);
        if (channel.size() <= BYTES && fresh.clear().equals(ByteBuffer.allocate(BYTES))) {
            fresh.put(0, MAGIC, 0, MAGIC.limit()).putInt(FORMAT_AT, FORMAT).putInt(FORMAT_AT + Integer.BYTES, ~FORMAT);
            put(fresh, IDENTITY_AT, ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE));
            putMarks(fresh, 0);
            while (fresh.hasRemaining()) {
                channel.write(fresh, fresh.position());
            }
        }
        channel.force(false);
        gate.force(true);
        Layout.syncParent(layout.directory());
    }

    private void check(Path file) {
        if (content.limit() < IDENTITY_AT || !content.slice(0, MAGIC.limit()).equals(MAGIC)) {
            throw Layout.damage(file, 0, "it does not begin as a Parley journal does");
        }
        int format = content.getInt(FORMAT_AT);
        if (format != ~content.getInt(FORMAT_AT + Integer.BYTES)) {
            throw Layout.damage(file, FORMAT_AT, "the format version fails its check");
        }
        if (format != FORMAT) {
            throw new JournalException("The journal " + file + " has format " + format
                    + ", and this version of Parley reads format " + FORMAT + ". Use the version that wrote it.");
        }
        if (content.limit() < BYTES) {
            throw Layout.damage(file, content.limit(), "the file is cut short");
        }
        if (identity() < 0) {
            throw Layout.damage(file, IDENTITY_AT, "the journal's identity fails its check");
        }
        if (mark() < 0) {
            throw Layout.damage(file, MARKS_AT, "both copies of the durable position fail their check");
        }
    }

    /** A random number that every batch of this journal carries. */
    long identity() {
        return get(IDENTITY_AT);
    }

    /** A position known to have been on disk. */
    long mark() {
        return Math.max(get(MARKS_AT), get(MARKS_AT + MARK_BYTES));
    }

    void mark(long durable) {
        putMarks(content, durable);
        unsealed = true;
    }

    /** Puts the mark on disk, so that it outlives a power cut too. */
    void seal() throws IOException {
        if (unsealed) {
            channel.force(false);
        }
    }

    private static void putMarks(ByteBuffer target, long durable) {
        put(target, MARKS_AT, durable);
        VarHandle.storeStoreFence();
        put(target, MARKS_AT + MARK_BYTES, durable);
    }

    private static void put(ByteBuffer target, int offset, long value) {
        target.putLong(offset, value).putLong(offset + Long.BYTES, ~value);
    }

    /** The value at the offset, or -1 if it does not match its complement. */
    private long get(int offset) {
        long value = content.getLong(offset);
        return value == ~content.getLong(offset + Long.BYTES) ? value : -1;
    }

    @Override
    public void close() throws IOException {
        try (gate) {
            channel.close();
        }
    }
}
