package io.parley.protocol.link;

import static io.parley.protocol.link.FrameDecoder.CONTINUED;
import static io.parley.protocol.link.FrameDecoder.FRAME_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.stream.ChunkedInput;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.parley.protocol.Packet;

/**
 * Writes packets as the frames that {@link FrameDecoder} reads. A long one goes a frame at a time as the socket takes
 * them, so that it is neither encrypted in one go nor held in direct memory.
 */
public final class FrameEncoder extends ChunkedWriteHandler {
    private static final int LARGEST_DIRECT_BYTES = 2 * FRAME_BYTES;

    @Override
    public void write(ChannelHandlerContext context, Object value, ChannelPromise promise) throws Exception {
        Packet packet = (Packet) value;
        long size = packet.size();
        // A composite grows without being copied.
        ByteBuf buffer = size > LARGEST_DIRECT_BYTES
                ? Unpooled.compositeBuffer(Integer.MAX_VALUE)
                : context.alloc().ioBuffer((int) size);
        try {
            packet.write(buffer.writeInt(0));
        } catch (RuntimeException | OutOfMemoryError e) {
            buffer.release();
            // Skipping one value would leave its caller waiting for ever.
            context.fireExceptionCaught(e);
            return;
        }
        int length = buffer.readableBytes() - Integer.BYTES;
        super.write(
                context,
                length <= FRAME_BYTES ? buffer.setInt(0, length) : new Frames(buffer.skipBytes(Integer.BYTES)),
                promise);
    }

    /** Each chunk is a whole frame, so a heartbeat may come between any two. */
    private static final class Frames implements ChunkedInput<ByteBuf> {
        private ByteBuf value;

        Frames(ByteBuf value) {
            this.value = value;
        }

        @Override
        public ByteBuf readChunk(ByteBufAllocator allocator) {
            int length = Math.min(value.readableBytes(), FRAME_BYTES);
            return allocator
                    .ioBuffer(Integer.BYTES + length)
                    .writeInt(length < value.readableBytes() ? length | CONTINUED : length)
                    .writeBytes(value, length);
        }

        @Deprecated
        @Override
        @SuppressWarnings("InlineMeSuggester") // The interface demands it, and nothing calls it.
        public ByteBuf readChunk(ChannelHandlerContext context) {
            return readChunk(context.alloc());
        }

        @Override
        public boolean isEndOfInput() {
            return !value.isReadable();
        }

        @Override
        public long length() {
            return value.writerIndex();
        }

        @Override
        public long progress() {
            return value.readerIndex();
        }

        /** Called twice when a write fails, by when a pooled buffer may be someone else's. */
        @Override
        public void close() {
            value.release();
            value = Unpooled.EMPTY_BUFFER;
        }
    }
}
