package io.parley.protocol.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.parley.protocol.MalformedException;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads frames. Each is a four-byte header and at most {@link #FRAME_BYTES}. The header's top bit says that the value
 * goes on in the next frame, and an empty frame is a heartbeat.
 */
public final class FrameDecoder extends ByteToMessageDecoder {
    static final int FRAME_BYTES = 1 << 20;
    static final int CONTINUED = 1 << 31;

    /** Small enough that the garbage collector does not give each part regions of its own. */
    private static final int PART_BYTES = 64 << 10;

    private final Function<ByteBuf, ?> reader;
    private final List<byte[]> parts = new ArrayList<>();
    private int allowance;
    private boolean trusted;
    private int partBytes;
    private boolean broken;

    /** A stranger gets no more of our memory than {@code firstBytes}. */
    public FrameDecoder(Function<ByteBuf, ?> reader, int firstBytes) {
        this.reader = reader;
        this.allowance = firstBytes;
    }

    /** Lifts the limit that applies until the peer has been greeted, to this size of a value. */
    public void trustPeer(int valueBytes) {
        allowance = valueBytes;
        trusted = true;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (broken) {
            in.skipBytes(in.readableBytes());
        } else if (in.readableBytes() >= Integer.BYTES) {
            try {
                decodeFrame(in, out);
            } catch (MalformedException | IndexOutOfBoundsException e) {
                broken = true;
                parts.clear();
                throw e instanceof MalformedException ? e : new MalformedException("a value is cut short");
            }
        }
    }

    private void decodeFrame(ByteBuf in, List<Object> out) {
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
            return;
        }
        ByteBuf frame = in.skipBytes(Integer.BYTES).readSlice(length);
        if (length == 0) {
            return;
        }
        if (header == length && parts.isEmpty()) {
            out.add(reader.apply(frame));
            return;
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
            out.add(reader.apply(whole));
        }
    }
}
