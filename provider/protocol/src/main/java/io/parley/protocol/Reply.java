package io.parley.protocol;

import io.netty.buffer.ByteBuf;

/** An event about the request of that session and id. */
public record Reply(int session, long id, Event event) implements Encodable {

    /** The last word to a client that the broker is about to disconnect. */
    public static Reply dismissal(Fault fault, String message) {
        return new Reply(Request.CONNECTION, 0, new Event.Failed(fault, message));
    }

    public static Reply read(ByteBuf in) {
        return new Reply(Wire.readCount(in), Wire.readNumber(in), Event.CODEC.read(in));
    }

    @Override
    public void write(ByteBuf out) {
        Wire.writeNumber(out, session);
        Wire.writeNumber(out, id);
        Event.CODEC.write(out, event);
    }
}
