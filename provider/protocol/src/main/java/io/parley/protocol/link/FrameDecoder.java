package io.parley.protocol.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.function.Function;

/** A {@link FrameReader} in a Netty pipeline. */
public final class FrameDecoder extends ByteToMessageDecoder {
    private final FrameReader<?> frames;

    public FrameDecoder(Function<ByteBuf, ?> reader, int firstBytes) {
        frames = new FrameReader<>(reader, firstBytes);
    }

    public void trustPeer(int valueBytes) {
        frames.trustPeer(valueBytes);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        Object value = frames.next(in);
        if (value != null) {
            out.add(value);
        }
    }
}
