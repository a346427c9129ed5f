package io.parley.protocol.link;

import static io.parley.protocol.link.Frames.FRAME_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.stream.ChunkedInput;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.parley.protocol.Packet;

/**
 * Writes packets as {@link Frames}. A long one goes a frame at a time as the socket takes
 * them, so that it is neither encrypted in one go nor held in direct memory.
 */
public final class FrameEncoder extends ChunkedWriteHandler {
    @Override
    public void write(ChannelHandlerContext context, Object value, ChannelPromise promise) throws Exception {
        Packet packet = (Packet) value;
        ByteBuf buffer = Frames.bufferFor(packet, context.alloc()::ioBuffer);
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
                length <= FRAME_BYTES ? buffer.setInt(0, length) : new Chunks(buffer.skipBytes(Integer.BYTES)),
                promise);
    }

    /** Each chunk is a whole frame, so a heartbeat may come between any two. */
    private static final class Chunks implements ChunkedInput<ByteBuf> {
        private ByteBuf value;

        Chunks(ByteBuf value) {
            this.value = value;
        }

        @Override
        public ByteBuf readChunk(ByteBufAllocator allocator) {
            return Frames.writeNext(value, allocator.ioBuffer());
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
