package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;

/**
 * What one broker has recorded of the two streams between it and another.
 *
 * @param received what it has stored of the other's messages
 * @param confirmed what it knows the other to have stored of its own
 * @param sent the most that the other can have stored of its own
 */
public record StreamPositions(StreamPosition received, StreamPosition confirmed, StreamPosition sent) {
    public static final StreamPositions START =
            new StreamPositions(StreamPosition.START, StreamPosition.START, StreamPosition.START);

    /** Whether this data knows less than the other broker has been told by it, as a backup or a copy would. */
    public boolean isBehind(StreamPositions other) {
        StreamPosition stored = other.received;
        boolean wasSent = stored.equals(confirmed)
                || (stored.message() > confirmed.message()
                        && stored.message() <= sent.message()
                        && stored.token() == sent.token());
        return received.message() < other.confirmed.message() || (stored.message() >= confirmed.message() && !wasSent);
    }

    public static StreamPositions read(ByteBuf in) {
        return new StreamPositions(StreamPosition.read(in), StreamPosition.read(in), StreamPosition.read(in));
    }

    public void write(ByteBuf out) {
        received.write(out);
        confirmed.write(out);
        sent.write(out);
    }
}
