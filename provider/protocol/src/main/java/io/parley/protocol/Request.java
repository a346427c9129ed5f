package io.parley.protocol;

import io.netty.buffer.ByteBuf;

/**
 * A command from a session, or from the connection itself.
 *
 * @param id grows with each request of the session
 */
public record Request(int session, long id, Command command) implements Encodable {
    /** The session number of the connection itself. */
    public static final int CONNECTION = 0;

    public static Request read(ByteBuf in) {
        return new Request(Wire.readCount(in), Wire.readNumber(in), Command.CODEC.read(in));
    }

    @Override
    public void write(ByteBuf out) {
        Wire.writeNumber(out, session);
        Wire.writeNumber(out, id);
        Command.CODEC.write(out, command);
    }
}
