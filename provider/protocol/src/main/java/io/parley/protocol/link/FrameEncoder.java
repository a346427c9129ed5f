package io.parley.protocol.link;

import static io.parley.protocol.link.FrameDecoder.CONTINUED;
import static io.parley.protocol.link.FrameDecoder.FRAME_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.parley.protocol.Encodable;

/** Writes values as the frames that {@link FrameDecoder} reads. */
public final class FrameEncoder extends ChannelOutboundHandlerAdapter {
    private static final int USUAL_BYTES = 2048;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is what is watched.
    public void write(ChannelHandlerContext context, Object value, ChannelPromise promise) {
        ByteBuf buffer = context.alloc().ioBuffer(USUAL_BYTES).writeInt(0);
        try {
            ((Encodable) value).write(buffer);
        } catch (RuntimeException | OutOfMemoryError e) {
            buffer.release();
            // Skipping one value would leave its caller waiting for ever.
            context.fireExceptionCaught(e);
            return;
        }
        while (buffer.readableBytes() - Integer.BYTES > FRAME_BYTES) {
            context.write(context.alloc().ioBuffer(Integer.BYTES).writeInt(FRAME_BYTES | CONTINUED));
            context.write(buffer.copy(buffer.readerIndex() + Integer.BYTES, FRAME_BYTES));
            buffer.skipBytes(FRAME_BYTES);
        }
        buffer.setInt(buffer.readerIndex(), buffer.readableBytes() - Integer.BYTES);
        context.write(buffer, promise);
    }
}
