package io.parley.protocol.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.parley.protocol.Limits;
import io.parley.protocol.MalformedException;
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

    /** Leaves room for the encoding of the largest transaction or offer. */
    private static final int VALUE_BYTES = Limits.TRANSACTION_BYTES + (8 << 20);

    /** A stranger gets no more than this of our memory. */
    private static final int FIRST_VALUE_BYTES = 16 << 10;

    private final Function<ByteBuf, ?> reader;
    private final List<byte[]> parts = new ArrayList<>();
    private int allowance = FIRST_VALUE_BYTES;
    private int partBytes;
    private boolean broken;

    public FrameDecoder(Function<ByteBuf, ?> reader) {
        this.reader = reader;
    }

    /** Lifts the limit that applies until the peer has been greeted. */
    public void trustPeer() {
        allowance = VALUE_BYTES;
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
                throw e instanceof MalformedException ? e : new MalformedException("a value is cut short");
            }
        }
    }

    private void decodeFrame(ByteBuf in, List<Object> out) {
        int header = in.getInt(in.readerIndex());
        int length = header & ~CONTINUED;
        int limit = Math.min(FRAME_BYTES, allowance - partBytes);
        if (length > limit && allowance == FIRST_VALUE_BYTES) {
            throw new MalformedException("the other end does not speak Parley's protocol");
        }
        if (length > limit) {
            throw new MalformedException("a frame of " + length + " bytes is over the limit of " + limit);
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
        byte[] part = new byte[length];
        frame.readBytes(part);
        parts.add(part);
        partBytes += length;
        if (header == length) {
            ByteBuf whole = Unpooled.wrappedBuffer(parts.size(), parts.toArray(byte[][]::new));
            parts.clear();
            partBytes = 0;
            out.add(reader.apply(whole));
        }
    }
}
