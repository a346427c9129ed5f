package io.parley.broker.engine;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.protocol.Action;
import io.parley.protocol.Command;
import io.parley.protocol.Event;
import io.parley.protocol.Request;
import io.parley.protocol.StateWrite;
import io.parley.protocol.XaCommand;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests of one session that wait for room or behind one that does, in the order in which they came. */
final class Line {
    /** What a request, or one of its parts, takes on the heap besides its bytes. */
    private static final int OVERHEAD_BYTES = 192;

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
        Place place = new Place(request, OVERHEAD_BYTES + sizeOf(request.command()));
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

    private static long sizeOf(Command command) {
        if (command instanceof Command.Send send) {
            return send.action().size();
        } else if (command instanceof Command.Commit commit) {
            return sizeOf(commit.actions(), commit.states());
        } else if (command instanceof XaCommand.HandOver handOver) {
            return sizeOf(handOver.actions(), handOver.states());
        }
        ByteBuf encoded = Unpooled.buffer();
        command.write(encoded);
        return encoded.readableBytes();
    }

    private static long sizeOf(List<Action> actions, List<StateWrite> states) {
        long size = (long) OVERHEAD_BYTES * (actions.size() + states.size());
        for (Action action : actions) {
            size += action.size();
        }
        for (StateWrite write : states) {
            byte[] value = write.value();
            size += write.group().size() + (value == null ? 0 : value.length);
        }
        return size;
    }
}
