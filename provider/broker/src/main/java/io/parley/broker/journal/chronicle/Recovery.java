package io.parley.broker.journal.chronicle;

import static java.nio.file.StandardOpenOption.WRITE;

import io.parley.broker.journal.JournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Follows the chain of batches to its first break. The break is a torn tail unless something shows that a later
 * position was once on disk, and then it is damage. Nothing is written before {@link #settle}.
 */
final class Recovery {
    private record Verified(Segment segment, int end) {}

    private final Layout layout;
    private final ControlFile control;
    private final List<Verified> chain = new ArrayList<>();
    private final List<Integer> beyond;
    private final byte[] scratch = new byte[16 << 10];
    private BatchHeader last;
    private long end;

    /** Verifies every batch, and throws {@link JournalException} if the journal is damaged. */
    Recovery(Layout layout, ControlFile control) throws IOException {
        this.layout = layout;
        this.control = control;
        last = BatchHeader.origin(control.identity());
        Segment next = Segment.map(layout, 1);
        while (follow(next)) {
            next = Segment.map(layout, next.number() + 1);
        }
        beyond = layout.segments().stream()
                .filter(number -> number > chain.size())
                .toList();
        long durable = highestDurable();
        if (durable > end) {
            throw blame(next, durable);
        }
    }

    /** Extends the chain as far as it goes in the segment, and tells whether it went there at all. */
    private boolean follow(Segment segment) {
        int verified = 0;
        while (true) {
            int batch = segment.skipMetadata(verified);
            BatchHeader header = segment.header(batch);
            if (header != null && verified == 0) {
                requireInPlace(segment, batch, header);
            }
            int batchEnd = header != null && header.follows(last) ? segment.verify(batch, header, scratch) : -1;
            if (header == null || batchEnd < 0) {
                break;
            }
            last = header;
            verified = batchEnd;
        }
        if (verified > 0) {
            chain.add(new Verified(segment, verified));
            end = Position.of(segment.number(), verified);
        }
        return verified > 0;
    }

    /** No crash moves a file, so one in the wrong place is damage whatever was durable. */
    private void requireInPlace(Segment segment, int batch, BatchHeader header) {
        if (header.identity() != control.identity()) {
            throw Layout.damage(segment.file(), batch, "it belongs to another journal than " + layout.control());
        }
        int written = Position.segment(header.position());
        if (written != segment.number()) {
            throw Layout.damage(segment.file(), batch, "it was written as segment " + written);
        }
    }

    private long highestDurable() throws IOException {
        long highest = control.mark();
        if (!chain.isEmpty()) {
            highest = Math.max(highest, tail().highestDurable(Position.offset(end), control.identity()));
        }
        for (int number : beyond) {
            highest = Math.max(highest, Segment.map(layout, number).highestDurable(0, control.identity()));
        }
        return highest;
    }

    private Segment tail() {
        return chain.get(chain.size() - 1).segment();
    }

    /** The break is either where the chain ends or at the start of the next segment. */
    private JournalException blame(Segment next, long durable) {
        int batch = next.skipMetadata(0);
        BatchHeader header = next.header(batch);
        boolean batchesSkipped = header != null && header.sequence() > last.sequence() + 1;
        String reason = "a batch that had reached the disk is missing, cut short or altered";
        if (!chain.isEmpty() && (batchesSkipped || Position.segment(durable) < next.number())) {
            return Layout.damage(tail().file(), Position.offset(end), reason);
        }
        return Layout.damage(next.file(), batch, Files.exists(next.file()) ? reason : "the file is missing");
    }

    /** Deletes the segments past the break and makes the rest durable. After a clean close there is nothing to do. */
    void settle() throws IOException {
        for (int number : beyond) {
            layout.delete(number);
        }
        if (!beyond.isEmpty()) {
            Layout.syncDirectory(layout.directory());
        }
        long durable = Math.max(control.mark(), last.durable());
        for (Verified verified : chain) {
            int number = verified.segment().number();
            if (Position.of(number, verified.end()) > durable) {
                rewrite(verified, number == Position.segment(durable) ? Position.offset(durable) : 0);
            }
        }
        if (end > control.mark()) {
            control.mark(end);
        }
    }

    /** Forcing alone is not enough: after a failed sync, Linux keeps the unwritten pages but counts them as clean. */
    private static void rewrite(Verified verified, int from) throws IOException {
        try (FileChannel channel = FileChannel.open(verified.segment().file(), WRITE)) {
            ByteBuffer bytes = verified.segment().slice(from, verified.end());
            while (bytes.hasRemaining()) {
                channel.write(bytes, (long) from + bytes.position());
            }
            channel.force(false);
        }
    }

    void replay(Consumer<ByteBuffer> reader) {
        chain.forEach(verified -> verified.segment().replay(verified.end(), reader));
    }

    List<Segment> segments() {
        return chain.stream().map(Verified::segment).toList();
    }

    BatchHeader last() {
        return last;
    }

    long end() {
        return end;
    }
}
