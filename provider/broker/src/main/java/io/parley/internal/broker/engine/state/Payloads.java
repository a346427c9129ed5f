package io.parley.internal.broker.engine.state;

import io.parley.catalog.MessageType;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.broker.journal.JournalException;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.MalformedException;
import io.parley.internal.protocol.message.Body;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.message.MessageContent;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.agrona.collections.Long2LongCounterMap;

/** Where bodies and state values are kept: in the journal, or for a while in memory if they need not last. */
public final class Payloads {
    /** Past this, bodies that need not last go to the journal too, so that a backlog of them cannot fill the heap. */
    public static final int MEMORY_BYTES = 16 << 20;

    /** A payload of this size is worth sharing between the subscribers that read it. */
    private static final int SHARED_BYTES = 16 << 10;

    private static final int MOST_SHARED = 1024;
    private static final long ARRAY_BYTES = 24;

    /** Room is kept for reading a payload of this size or more. */
    private static final int LARGE_BYTES = 1 << 20;

    private final Journal journal;
    private final MemoryAccount memory;

    /** The payloads that were read last, for as long as a reply or a client in this JVM holds them. */
    private final Map<Long, WeakReference<byte[]>> shared = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, WeakReference<byte[]>> eldest) {
            return size() > MOST_SHARED;
        }
    };

    /** How many large payloads there are of each size. */
    private final NavigableMap<Long, Integer> large = new TreeMap<>();

    private final Long2LongCounterMap liveBySegment = new Long2LongCounterMap(0);
    private long liveBytes;
    private long memoryBytes;
    private long bytesRead;

    Payloads(Journal journal, MemoryAccount memory) {
        this.memory = memory;
        this.journal = journal;
    }

    /** A message that its sender has garbled has no headers to select by. */
    public static Headers headersOf(byte[] content) {
        try {
            return Headers.decode(content);
        } catch (MalformedException e) {
            return new Headers(null, 0, null, null, null, null, 0, true, 0, 0, new HashMap<>());
        }
    }

    /** Stores bytes that mean nothing until a record names their location. */
    public long put(byte[] payload) {
        return journal.appendPayload(payload);
    }

    /**
     * Subscribers share the array, so it must not be changed. Others get their own, because a weak reference makes the
     * garbage collector free a huge array much later.
     */
    private byte[] contentOf(StoredMessage message) {
        long location = message.location;
        if (Location.bytes(location) < SHARED_BYTES || message.queue().address.kind() != Address.Kind.SUBSCRIPTION) {
            return get(location);
        }
        WeakReference<byte[]> known = shared.get(location);
        byte[] payload = known == null ? null : known.get();
        if (payload == null) {
            payload = get(location);
            shared.put(location, new WeakReference<>(payload));
        }
        return payload;
    }

    /** Stores a payload again, and returns where. */
    public long copy(long location) {
        return put(get(location));
    }

    /** Throws {@link DamagedPayload}, unless a cluster is there to repair the damage. */
    public byte[] get(long location) {
        bytesRead += Location.bytes(location);
        try {
            return journal.readPayload(location);
        } catch (JournalException e) {
            throw e.damage().isEmpty() || journal.isReplicated()
                    ? e
                    : new DamagedPayload(e.damage().get());
        }
    }

    /** About how much has been read so far, as a measure of work. */
    public long bytesRead() {
        return bytesRead;
    }

    /** About the heap that {@link #of} takes. */
    public static long bytesToRead(StoredMessage message) {
        return Location.bytes(message.location) * (message.extras().part() == null ? 1 : 2);
    }

    /** The most that it can take to deliver one message: a dialog's is copied, and another may come with a state. */
    public long mostBytesToRead() {
        return large.isEmpty() ? 0 : 2 * large.lastKey();
    }

    /** The message as its receiver sees it, in that group. */
    public byte[] of(StoredMessage message, StoredGroup group) {
        DialogPart part = message.extras().part();
        if (message.extras().envelope() instanceof Envelope.ToSide end && message.location == Location.NONE) {
            String type = end.error() == null ? MessageType.END_DIALOG : MessageType.ERROR;
            Headers headers = new Headers(null, 0, null, type, null, null, message.priority, true, 0, 0, Map.of());
            return new MessageContent(headers, Body.NONE).encode();
        } else if (part == null) {
            byte[] held = message.extras().content();
            byte[] content = held != null ? held : contentOf(message);
            // A dead letter no longer expires, even once it is sent back, and a program that forwards it must know.
            return message.extras().expirationMillis() == 0 ? Headers.withoutExpiration(content) : content;
        }
        try {
            return part.present(
                    message,
                    group.key().id(),
                    message.location == Location.NONE ? null : MessageContent.decode(contentOf(message)));
        } catch (MalformedException garbledBySender) {
            return part.present(message, group.key().id(), null);
        }
    }

    public boolean hasRoomFor(long bytes) {
        return memoryBytes + bytes <= Math.min(MEMORY_BYTES, memory.budgetBytes() / 8)
                && memory.hasRoomToStore(bytes, false, 0);
    }

    /** Counts a message in (+1) or out (-1). */
    void count(StoredMessage message, int sign) {
        byte[] content = message.extras().content();
        if (content != null) {
            long bytes = sign * (ARRAY_BYTES + content.length);
            memoryBytes += bytes;
            memory.addStored(bytes);
        }
        count(message.location, sign);
    }

    /** Counts one payload out and another in. */
    void replace(long from, long to) {
        if (from != to) {
            count(from, -1);
            count(to, 1);
        }
    }

    /** About how much of the journal is messages and state. A message counts once for each queue that has it. */
    public long liveBytes() {
        return liveBytes;
    }

    public long liveBytes(int segment) {
        return liveBySegment.get(segment);
    }

    void count(long location, int sign) {
        if (location != Location.NONE) {
            long bytes = sign * Location.bytes(location);
            liveBytes += bytes;
            liveBySegment.addAndGet(Location.segment(location), bytes);
            if (Location.bytes(location) >= LARGE_BYTES) {
                large.merge(Location.bytes(location), sign, (had, more) -> had + more == 0 ? null : had + more);
            }
        }
    }
}
