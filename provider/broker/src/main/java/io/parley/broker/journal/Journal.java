package io.parley.broker.journal;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * An append-only log of records, which are replayed, and payloads, which are read by position. After a crash it holds
 * a prefix of what was appended that includes everything synced, and never part of an item.
 *
 * <p>One thread owns the journal. Only {@link #sync} may be called from another. Once a call has thrown {@link
 * JournalException}, the journal can only be closed.
 */
public interface Journal extends AutoCloseable {

    /** Passes every record to the reader, oldest first. Called once, before the first append. The buffer is lent. */
    void replay(Consumer<ByteBuffer> reader);

    /** Adds a copy of the buffer's remaining bytes to the current batch. */
    void appendRecord(ByteBuffer record);

    /** Adds a copy of a message or a state value to the current batch, and returns its position, which is positive. */
    long appendPayload(byte[] payload);

    /** Returns a payload, whether or not its batch has been written, after checking that it is undamaged. */
    byte[] readPayload(long position);

    /** The position after the last item appended. It only grows. */
    long end();

    /** Writes the current batch, if there is one, without waiting for the disk. */
    void flush();

    /**
     * Waits until all that was flushed before the call is on disk. One call runs at a time, on a thread that nobody
     * interrupts.
     *
     * @return the durable position: at least what {@link #end} was at that flush
     */
    long sync();

    /** Flushes, syncs and lets go of the files. */
    @Override
    void close();
}
