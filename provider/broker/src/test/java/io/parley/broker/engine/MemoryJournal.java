package io.parley.broker.engine;

import io.parley.broker.journal.Journal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A journal in which a position counts items. */
final class MemoryJournal implements Journal {
    private static final class Item {
        final boolean record;
        final byte[] bytes;

        Item(boolean record, byte[] bytes) {
            this.record = record;
            this.bytes = bytes;
        }
    }

    private final List<Item> items = new ArrayList<>();

    /** What a crash leaves if the disk had got this far. */
    MemoryJournal upTo(long position) {
        MemoryJournal prefix = new MemoryJournal();
        prefix.items.addAll(items.subList(0, (int) position));
        return prefix;
    }

    @Override
    public void replay(Consumer<ByteBuffer> reader) {
        items.stream().filter(item -> item.record).forEach(item -> reader.accept(ByteBuffer.wrap(item.bytes)));
    }

    @Override
    public void appendRecord(ByteBuffer record) {
        byte[] bytes = new byte[record.remaining()];
        record.get(bytes);
        items.add(new Item(true, bytes));
    }

    @Override
    public long appendPayload(byte[] payload) {
        items.add(new Item(false, payload));
        return end();
    }

    @Override
    public byte[] readPayload(long position) {
        return items.get((int) position - 1).bytes;
    }

    @Override
    public long end() {
        return items.size();
    }

    @Override
    public void flush() {}

    @Override
    public long sync() {
        return end();
    }

    @Override
    public void close() {}
}
