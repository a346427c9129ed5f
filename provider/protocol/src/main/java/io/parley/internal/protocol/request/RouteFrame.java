package io.parley.internal.protocol.request;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.MalformedException;
import io.parley.internal.protocol.Packet;
import io.parley.internal.protocol.StreamPosition;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What two brokers say to each other. The one that dials begins with an {@link Open}, and the other answers with a
 * {@link Resume}. From the dialler's own {@code Resume} on, each sends batches and confirms the other's in the same way.
 */
public sealed interface RouteFrame extends Encodable {
    TaggedCodec<RouteFrame> CODEC = new TaggedCodec<RouteFrame>()
            .with(1, Open.class, Open::read)
            .with(2, Resume.class, in -> new Resume(StreamPositions.read(in), Wire.readCount(in)))
            .with(3, Layouts.class, in -> new Layouts(Wire.readList(in, Limits.ROUTES, Layout::read)))
            .with(4, Batch.class, Batch::read)
            .with(5, Stored.class, in -> new Stored(StreamPosition.read(in)))
            .with(6, Refused.class, Refused::read)
            .with(7, Deferred.class, in -> new Deferred(Wire.readString(in)))
            .with(8, GroupQuery.class, GroupQuery::read)
            .with(
                    9,
                    GroupAnswer.class,
                    in -> new GroupAnswer(Wire.readNumber(in), Wire.readOptional(in, GroupKey::read)));

    /** About what it takes to send, and never less. */
    static long sizeOf(RouteFrame frame) {
        if (frame instanceof Batch batch) {
            return Wire.sizeOf(batch.actions, Action::size) + Wire.sizeOf(batch.labels, Label::size);
        }
        ByteBuf encoded = Unpooled.buffer();
        frame.write(encoded);
        return encoded.readableBytes();
    }

    /** The answer to a batch. It needs no room, and so never waits behind a batch that goes the other way. */
    sealed interface Verdict extends RouteFrame {}

    /**
     * Names the pair of streams that the connection is to carry.
     *
     * @param replaces the pair that an operator has given up, whose dialogs the other broker is to end too
     */
    record Open(UUID streams, @Nullable UUID replaces, UUID broker) implements RouteFrame {
        static Open read(ByteBuf in) {
            return new Open(Wire.readId(in), Wire.readOptional(in, Wire::readId), Wire.readId(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, streams);
            Wire.writeOptional(out, replaces, Wire::writeId);
            Wire.writeId(out, broker);
        }
    }

    /** Says where its sender stands, and how large a message it takes. */
    record Resume(StreamPositions positions, int messageBytes) implements RouteFrame {
        @Override
        public void write(ByteBuf out) {
            positions.write(out);
            Wire.writeNumber(out, messageBytes);
        }
    }

    /** A route with the identities of its brokers. */
    record Layout(String pattern, List<UUID> brokers) {
        /** Stands for a broker that the sender has not met. */
        public static final UUID UNKNOWN = new UUID(0, 0);

        /** Stands for a broker that has been reset, and that other senders may so know by another identity. */
        public static final UUID REPLACED = new UUID(0, 1);

        static Layout read(ByteBuf in) {
            return new Layout(Wire.readString(in), Wire.readList(in, Limits.ROUTE_BROKERS, Wire::readId));
        }

        static void write(ByteBuf out, Layout layout) {
            Wire.writeString(out, layout.pattern);
            Wire.writeList(out, layout.brokers, Wire::writeId);
        }
    }

    /** The routes by which the dialler has placed the messages that follow. */
    record Layouts(List<Layout> routes) implements RouteFrame {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, routes, Layout::write);
        }
    }

    /**
     * What goes with one action of a batch.
     *
     * @param id the sender's
     * @param sequence the action's number in its direction of a dialog
     * @param silent for an end, whether the other side is not to hear of it
     */
    record Label(
            long id, int sequence, boolean silent, @Nullable DialogOpening opening) {
        public long size() {
            return Packet.ITEM_BYTES + (opening == null ? 0 : opening.size());
        }

        static Label read(ByteBuf in) {
            return new Label(
                    Wire.readNumber(in),
                    Wire.readCount(in),
                    in.readBoolean(),
                    Wire.readOptional(in, DialogOpening::read));
        }

        static void write(ByteBuf out, Label label) {
            Wire.writeNumber(out, label.id);
            Wire.writeNumber(out, label.sequence);
            Wire.writeOptional(out.writeBoolean(label.silent), label.opening, DialogOpening::write);
        }
    }

    /**
     * Sends to queues, and the messages and ends of dialogs, to be stored all or none. It is ignored unless the last
     * message that its receiver has stored is {@code after}.
     */
    record Batch(long after, long token, List<Action> actions, List<Label> labels) implements RouteFrame {
        public static final int MOST_ACTIONS = 1024;

        public Batch {
            if (labels.isEmpty() || labels.size() != actions.size()) {
                throw new MalformedException("a batch has no actions, or not one label for each");
            }
            long last = after;
            for (Label label : labels) {
                if (label.id <= last) {
                    throw new MalformedException("the messages of a batch are out of order");
                }
                last = label.id;
            }
        }

        public StreamPosition end() {
            return new StreamPosition(labels.get(labels.size() - 1).id, token);
        }

        static Batch read(ByteBuf in) {
            return new Batch(
                    Wire.readNumber(in),
                    in.readLong(),
                    Wire.readList(in, MOST_ACTIONS, Action.CODEC::read),
                    Wire.readList(in, MOST_ACTIONS, Label::read));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, after);
            Wire.writeList(out.writeLong(token), actions, Action.CODEC::write);
            Wire.writeList(out, labels, Label::write);
        }
    }

    /** The oldest unanswered batch is on disk. */
    record Stored(StreamPosition position) implements Verdict {
        @Override
        public void write(ByteBuf out) {
            position.write(out);
        }
    }

    /** Why the message with that id will not be stored. */
    record Objection(long id, String reason) {}

    /** Nothing of the oldest unanswered batch was stored, because of these messages. The rest is to be sent again. */
    record Refused(List<Objection> objections) implements Verdict {
        static Refused read(ByteBuf in) {
            return new Refused(Wire.readList(
                    in, Batch.MOST_ACTIONS, item -> new Objection(Wire.readNumber(item), Wire.readString(item))));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, objections, (buffer, objection) -> {
                Wire.writeNumber(buffer, objection.id);
                Wire.writeString(buffer, objection.reason);
            });
        }
    }

    /** There was no room for the oldest unanswered batch, which is to be sent again later. */
    record Deferred(String reason) implements Verdict {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, reason);
        }
    }

    /**
     * Asks for a group that would have another home if a route changed.
     *
     * @param except the patterns of narrower routes, which stay as they are
     * @param brokers the route's new list
     */
    record GroupQuery(long number, String pattern, List<String> except, List<UUID> brokers) implements RouteFrame {
        static GroupQuery read(ByteBuf in) {
            return new GroupQuery(
                    Wire.readNumber(in),
                    Wire.readString(in),
                    Wire.readList(in, Limits.ROUTES, Wire::readString),
                    Wire.readList(in, Limits.ROUTE_BROKERS, Wire::readId));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, number);
            Wire.writeString(out, pattern);
            Wire.writeList(out, except, Wire::writeString);
            Wire.writeList(out, brokers, Wire::writeId);
        }
    }

    /** Names such a group, if there is one. */
    record GroupAnswer(long number, @Nullable GroupKey group) implements RouteFrame {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, number);
            Wire.writeOptional(out, group, GroupKey::write);
        }
    }
}
