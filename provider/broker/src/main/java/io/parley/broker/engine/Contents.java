package io.parley.broker.engine;

import io.parley.broker.journal.Journal;
import io.parley.protocol.MalformedException;
import io.parley.protocol.message.Content;
import io.parley.protocol.message.Headers;
import java.util.HashMap;

/** Where bodies and state values are kept: in the journal, or for a while in memory if they need not last. */
final class Contents {
    /** Past this, bodies that need not last go to the journal too, so that a backlog of them cannot fill the heap. */
    private static final long MEMORY_BYTES = 16 << 20;

    private final Journal journal;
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

    /** Stores bytes that mean nothing until a record names their position. */
    long put(byte[] payload) {
        return journal.appendPayload(payload);
    }

    byte[] get(long position) {
        return journal.readPayload(position);
    }

    byte[] of(Entry entry) {
        byte[] content = entry.extras.content();
        DialogPart part = entry.extras.part();
        if (part == null) {
            return content != null ? content : get(entry.position);
        }
        try {
            return part.present(
                    entry, part.kind == DialogPart.Kind.APPLICATION ? Content.decode(get(entry.position)) : null);
        } catch (MalformedException garbledBySender) {
            return part.present(entry, null);
        }
    }

    boolean hasRoomFor(long bytes) {
        return memoryBytes + bytes <= MEMORY_BYTES;
    }

    /** Counts an entry in (+1) or out (-1). */
    void count(Entry entry, int sign) {
        byte[] content = entry.extras.content();
        if (content != null) {
            memoryBytes += (long) sign * content.length;
        }
    }
}
