package io.parley.broker.journal.chronicle;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.journal.Journal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Appends random items to a journal and remembers them, to compare with what it holds later. */
final class History {
    /** A record has position 0. */
    record Entry(ByteBuffer bytes, long position, long end) {}

    final List<Entry> entries = new ArrayList<>();
    final List<Long> batchEnds = new ArrayList<>();
    private final Random random;

    History(long seed) {
        random = new Random(seed);
    }

    void record(Journal journal, int length) {
        byte[] bytes = bytes(length);
        journal.appendRecord(ByteBuffer.wrap(bytes));
        entries.add(new Entry(ByteBuffer.wrap(bytes), 0, journal.end()));
    }

    long payload(Journal journal, int length) {
        byte[] bytes = bytes(length);
        long position = journal.appendPayload(bytes);
        entries.add(new Entry(ByteBuffer.wrap(bytes), position, journal.end()));
        return position;
    }

    /** Flushes that many batches, each of a payload and a record. */
    void batches(Journal journal, int count, int longest) {
        for (int i = 0; i < count; i++) {
            payload(journal, random.nextInt(longest));
            record(journal, random.nextInt(60));
            journal.flush();
            batchEnds.add(journal.end());
        }
    }

    void forgetAfter(long end) {
        entries.removeIf(entry -> entry.end() > end);
        batchEnds.removeIf(batchEnd -> batchEnd > end);
    }

    /** Replays a journal that was just opened, which must hold these items and no other record. */
    void assertHeldBy(Journal journal) {
        List<ByteBuffer> records = new ArrayList<>();
        journal.replay(lent ->
                records.add(ByteBuffer.allocate(lent.remaining()).put(lent).flip()));
        assertThat(records)
                .isEqualTo(entries.stream()
                        .filter(entry -> entry.position() == 0)
                        .map(Entry::bytes)
                        .toList());
        assertPayloadsIn(journal);
        assertThat(journal.end())
                .isEqualTo(
                        entries.isEmpty() ? 0 : entries.get(entries.size() - 1).end());
    }

    void assertPayloadsIn(Journal journal) {
        for (Entry entry : entries) {
            if (entry.position() > 0) {
                assertThat(ByteBuffer.wrap(journal.readPayload(entry.position())))
                        .isEqualTo(entry.bytes());
            }
        }
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
