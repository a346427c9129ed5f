package io.parley.broker.engine;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.protocol.Event;
import io.parley.protocol.Packet;
import io.parley.protocol.Request;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The requests of one session that wait for room or behind one that does, in the order in which they came. */
final class Line {
    /** A send that was refused, while its client has not said that it has heard. */
    record Bar(long request, Event.Failed answer) {}

    private record Place(Request request, long bytes) {}

    final Session session;

    /** When the first request has waited long enough. */
    long deadlineNanos;

    @Nullable
    Bar bar;

    private final Deque<Place> places = new ArrayDeque<>();
    private long bytes;

    Line(Session session) {
        this.session = session;
    }

    boolean isEmpty() {
        return places.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    Request first() {
        return places.element().request;
    }

    /** Returns how many bytes that adds. */
    long add(Request request) {
        Place place = new Place(request, sizeOf(request));
        places.add(place);
        bytes += place.bytes;
        return place.bytes;
    }

    /** Returns how many bytes that frees. */
    long removeFirst() {
        long freed = places.remove().bytes;
        bytes -= freed;
        return freed;
    }

    /** A request knows its size only if it carries messages. */
    private static long sizeOf(Request request) {
        if (request.size() > Packet.OVERHEAD_BYTES) {
            return request.size();
        }
        ByteBuf encoded = Unpooled.buffer();
        request.write(encoded);
        return Packet.OVERHEAD_BYTES + (long) encoded.readableBytes();
    }
}
