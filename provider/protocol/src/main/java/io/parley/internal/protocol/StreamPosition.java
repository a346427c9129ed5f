package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;

/**
 * How far the messages from one broker to another have got.
 *
 * @param message the sender's id of the last of them
 * @param token chosen at random for the link that carried it, so that a copy of the sender's data cannot pass for it
 */
public record StreamPosition(long message, long token) {
    public static final StreamPosition START = new StreamPosition(0, 0);

    public static StreamPosition read(ByteBuf in) {
        return new StreamPosition(Wire.readNumber(in), in.readLong());
    }

    public void write(ByteBuf out) {
        Wire.writeNumber(out, message);
        out.writeLong(token);
    }
}
