package io.parley.protocol.link;

import static io.parley.protocol.link.Frames.CONTINUED;
import static io.parley.protocol.link.Frames.FRAME_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.protocol.MalformedException;
import io.parley.protocol.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the values in a stream of {@link Frames}. */
public final class FrameReader<T> {
    /** Small enough that the garbage collector does not give each part regions of its own. */
    private static final int PART_BYTES = 64 << 10;

    private final Function<ByteBuf, T> reader;
    private final Deque<ByteBuf> parts = new ArrayDeque<>();
    private int allowance;
    private boolean trusted;
    private int partBytes;
    private int frameLeft;
    private boolean continued;
    private boolean broken;

    /** A stranger gets no more of our memory than {@code firstBytes}. */
    public FrameReader(Function<ByteBuf, T> reader, int firstBytes) {
        this.reader = reader;
        this.allowance = firstBytes;
    }

    /** Lifts the limit that applies until the peer has been greeted, to this size of a value. */
    public void trustPeer(int valueBytes) {
        allowance = valueBytes;
        trusted = true;
    }

    /** Takes what has arrived, up to the end of the next value, and returns that, or null if more must arrive first. */
    public @Nullable T next(ByteBuf in) {
        if (broken) {
            in.skipBytes(in.readableBytes());
        }
        try {
            for (int before = -1;
                    in.readerIndex() != before && in.readableBytes() >= (frameLeft > 0 ? 1 : Integer.BYTES); ) {
                before = in.readerIndex();
                T value = frameLeft > 0 ? readPart(in) : readFrame(in);
                if (value != null) {
                    return value;
                }
            }
            return null;
        } catch (MalformedException | IndexOutOfBoundsException e) {
            broken = true;
            parts.clear();
            throw e instanceof MalformedException ? e : new MalformedException("a value is cut short");
        }
    }

    /** Returns the value, if this frame is all of one and has arrived. */
    private @Nullable T readFrame(ByteBuf in) {
        int header = in.getInt(in.readerIndex());
        int length = header & ~CONTINUED;
        if (!trusted && length > allowance - partBytes) {
            throw new MalformedException("the other end does not speak Parley's protocol, or is over the limit of "
                    + Text.size(allowance) + " before login");
        }
        if (length > FRAME_BYTES) {
            throw new MalformedException(
                    "a frame of " + length + " bytes is over the limit of " + Text.size(FRAME_BYTES));
        }
        if (length > allowance - partBytes) {
            throw new MalformedException("a request or reply is over the limit of " + Text.size(allowance));
        }
        if (header != length && length != FRAME_BYTES) {
            throw new MalformedException("a continued frame is not full");
        }
        if (length == 0) {
            in.skipBytes(Integer.BYTES);
        } else if (header != length || !parts.isEmpty()) {
            in.skipBytes(Integer.BYTES);
            frameLeft = length;
            continued = header != length;
            partBytes += length;
        } else if (in.readableBytes() >= Integer.BYTES + length) {
            return reader.apply(in.skipBytes(Integer.BYTES).readSlice(length));
        }
        return null;
    }

    /** Takes some of a long value as it comes, so that its frames are not gathered first. Returns it once it is whole. */
    private @Nullable T readPart(ByteBuf in) {
        if (parts.isEmpty() || !parts.getLast().isWritable()) {
            parts.add(Unpooled.wrappedBuffer(new byte[Math.min(PART_BYTES, frameLeft)])
                    .clear());
        }
        int count = Math.min(parts.getLast().writableBytes(), in.readableBytes());
        parts.getLast().writeBytes(in, count);
        frameLeft -= count;
        if (frameLeft > 0 || continued) {
            return null;
        }
        ByteBuf whole = Unpooled.wrappedBuffer(parts.size(), parts.toArray(ByteBuf[]::new));
        parts.clear();
        partBytes = 0;
        return reader.apply(whole);
    }
}
