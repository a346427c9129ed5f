package io.parley.protocol;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** What the broker tells a client, about the request whose id the {@link Reply} carries. */
public sealed interface Event extends Encodable {
    Union<Event> CODEC = new Union<Event>()
            .with(1, Done.class, in -> new Done())
            .with(2, Failed.class, in -> new Failed(Wire.readEnum(in, Fault.values()), Wire.readString(in)))
            .with(3, Offer.class, in -> new Offer(Wire.readList(in, Item::read), in.readBoolean()))
            .with(4, Denied.class, in -> new Denied(Wire.readEnum(in, Fault.values()), Wire.readString(in)))
            .with(5, Recall.class, in -> new Recall())
            .with(6, Evicted.class, in -> new Evicted(Wire.readString(in)));

    /** The command took effect, and that is on disk. */
    record Done() implements Event {
        @Override
        public void write(ByteBuf out) {}
    }

    /** The command took no effect. */
    record Failed(Fault fault, String message) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeEnum(out, fault);
            Wire.writeString(out, message);
        }
    }

    /**
     * Answers a demand. The items are only reserved until the client claims them, which it does in order.
     *
     * @param more whether the group that was asked for had further messages to give
     */
    record Offer(List<Item> items, boolean more) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, items, Item::write);
            out.writeBoolean(more);
        }
    }

    /** Answers a demand that cannot be met. */
    record Denied(Fault fault, String message) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeEnum(out, fault);
            Wire.writeString(out, message);
        }
    }

    /** Asks the client to claim the offer now, so that what it has not used goes back. */
    record Recall() implements Event {
        @Override
        public void write(ByteBuf out) {}
    }

    /** The broker has rolled back the session's unit of work and its offer. The next commit fails. */
    record Evicted(String reason) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, reason);
        }
    }
}
