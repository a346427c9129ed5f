package io.parley.broker.journal.chronicle;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Turns flushed positions into durable ones. The owner's thread never waits for the one that syncs. */
final class Syncer implements Closeable {
    private record OpenFile(int segment, FileChannel channel) {}

    private final ControlFile control;
    private final Queue<OpenFile> files = new ConcurrentLinkedQueue<>();
    private volatile long flushed;
    private volatile long durable;

    Syncer(ControlFile control, long durable) {
        this.control = control;
        this.durable = durable;
        flushed = durable;
    }

    /** Takes over the channel of a new segment, and closes it once the segment is full and on disk. */
    void add(int segment, FileChannel channel) {
        files.add(new OpenFile(segment, channel));
    }

    void flushed(long position) {
        flushed = position;
    }

    long durable() {
        return durable;
    }

    long sync() throws IOException {
        long target = flushed;
        if (target > durable) {
            while (files.element().segment() < Position.segment(target)) {
                try (FileChannel full = files.remove().channel()) {
                    full.force(false);
                }
            }
            files.element().channel().force(false);
            control.mark(target);
            durable = target;
        }
        return target;
    }

    @Override
    public void close() throws IOException {
        while (!files.isEmpty()) {
            files.remove().channel().close();
        }
    }
}
