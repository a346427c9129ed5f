package io.parley.broker.engine;

import io.parley.broker.engine.record.PartKind;
import io.parley.broker.journal.Journal;
import io.parley.broker.journal.Location;
import io.parley.protocol.MalformedException;
import io.parley.protocol.message.Content;
import io.parley.protocol.message.Headers;
import java.util.HashMap;
import org.agrona.collections.Long2LongCounterMap;

/** Where bodies and state values are kept: in the journal, or for a while in memory if they need not last. */
final class Contents {
    /** Past this, bodies that need not last go to the journal too, so that a backlog of them cannot fill the heap. */
    static final int MEMORY_BYTES = 16 << 20;

    private final Journal journal;
    private final Long2LongCounterMap liveBySegment = new Long2LongCounterMap(0);
    private long liveBytes;
    private long memoryBytes;

    Contents(Journal journal) {
        this.journal = journal;
    }

    /** A message that its sender has garbled has no headers to select by. */
    static Headers headersOf(byte[] content) {
        try {
            return Headers.decode(content);
        } catch (MalformedException e) {
            return new Headers(null, 0, null, null, null, null, 0, true, 0, 0, new HashMap<>());
        }
    }

    /** Stores bytes that mean nothing until a record names their location. */
    long put(byte[] payload) {
        return journal.appendPayload(payload);
    }

    byte[] get(long location) {
        return journal.readPayload(location);
    }

    byte[] of(Entry entry) {
        byte[] content = entry.extras().content();
        DialogPart part = entry.extras().part();
        if (part == null) {
            return content != null ? content : get(entry.location);
        }
        try {
            return part.present(entry, part.kind == PartKind.APPLICATION ? Content.decode(get(entry.location)) : null);
        } catch (MalformedException garbledBySender) {
            return part.present(entry, null);
        }
    }

    boolean hasRoomFor(long bytes) {
        return memoryBytes + bytes <= MEMORY_BYTES;
    }

    /** Counts an entry in (+1) or out (-1). */
    void count(Entry entry, int sign) {
        byte[] content = entry.extras().content();
        if (content != null) {
            memoryBytes += (long) sign * content.length;
        }
        count(entry.location, sign);
    }

    /** Counts one payload out and another in. */
    void replace(long from, long to) {
        if (from != to) {
            count(from, -1);
            count(to, 1);
        }
    }

    /** About how much of the journal is messages and state. A message counts once for each queue that has it. */
    long liveBytes() {
        return liveBytes;
    }

    long liveBytes(int segment) {
        return liveBySegment.get(segment);
    }

    private void count(long location, int sign) {
        if (location != Location.NONE) {
            long bytes = sign * Location.bytes(location);
            liveBytes += bytes;
            liveBySegment.addAndGet(Location.segment(location), bytes);
        }
    }
}
