package io.parley.protocol.link;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Keeps a quiet connection alive, and fails one whose peer has been silent for the time-out. */
public final class Heartbeat extends IdleStateHandler {
    /** Quick beats leave the peer its whole time-out. */
    public Heartbeat(int timeoutMillis, boolean quick) {
        super(
                timeoutMillis,
                Math.min(timeoutMillis / Frames.BEATS_PER_TIMEOUT, quick ? Frames.QUICK_BEAT_MILLIS : timeoutMillis),
                0,
                TimeUnit.MILLISECONDS);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is what is watched.
    protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
        if (event.state() == IdleState.READER_IDLE) {
            // While this end does not read, the silence is of its own making.
            if (context.channel().config().isAutoRead()) {
                context.fireExceptionCaught(new IOException("no heartbeat for " + getReaderIdleTimeInMillis() + " ms"));
            }
        } else if (context.channel().isWritable()) {
            context.writeAndFlush(context.alloc().ioBuffer(Integer.BYTES).writeInt(0));
        }
    }
}
