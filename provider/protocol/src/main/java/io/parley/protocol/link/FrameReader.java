package io.parley.protocol.link;

import static io.parley.protocol.link.Frames.CONTINUED;
import static io.parley.protocol.link.Frames.FRAME_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.protocol.MalformedException;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the values in a stream of {@link Frames}. */
public final class FrameReader<T> {
    /** Small enough that the garbage collector does not give each part regions of its own. */
    private static final int PART_BYTES = 64 << 10;

    private final Function<ByteBuf, T> reader;
    private final List<byte[]> parts = new ArrayList<>();
    private int allowance;
    private boolean trusted;
    private int partBytes;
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

    /** Takes whole frames up to the end of the next value, and returns that, or null if more must arrive first. */
    public @Nullable T next(ByteBuf in) {
        if (broken) {
            in.skipBytes(in.readableBytes());
        }
        try {
            for (int before = -1; in.readerIndex() != before && in.readableBytes() >= Integer.BYTES; ) {
                before = in.readerIndex();
                T value = readFrame(in);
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

    /** Returns the value, if this frame completes one. */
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
        if (in.readableBytes() < Integer.BYTES + length) {
            return null;
        }
        ByteBuf frame = in.skipBytes(Integer.BYTES).readSlice(length);
        if (length == 0) {
            return null;
        }
        if (header == length && parts.isEmpty()) {
            return reader.apply(frame);
        }
        while (frame.isReadable()) {
            byte[] part = new byte[Math.min(PART_BYTES, frame.readableBytes())];
            frame.readBytes(part);
            parts.add(part);
        }
        partBytes += length;
        if (header == length) {
            ByteBuf whole = Unpooled.wrappedBuffer(parts.size(), parts.toArray(byte[][]::new));
            parts.clear();
            partBytes = 0;
            return reader.apply(whole);
        }
        return null;
    }
}
