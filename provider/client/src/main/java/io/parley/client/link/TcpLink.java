package io.parley.client.link;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.parley.protocol.Limits;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import io.parley.protocol.link.FrameDecoder;
import io.parley.protocol.link.FrameEncoder;
import io.parley.protocol.link.Heartbeat;
import io.parley.protocol.link.Link;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The client's end of one TCP connection. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is what is watched.
final class TcpLink extends SimpleChannelInboundHandler<Reply> implements Link {
    private static final long SOON_MILLIS = 10;

    /** Has room for an outcome for each of the most sessions. */
    private static final int WELCOME_BYTES = 1 << 20;

    /** An offer can end with the largest message and the largest state, whatever the limits are by now. */
    private static final int REPLY_BYTES = 2 * Limits.LARGEST_VALUE_BYTES + (8 << 20);

    private final Listener listener;
    private final int heartbeatTimeoutMillis;
    private final @Nullable SslHandler encryption;
    private final FrameDecoder decoder = new FrameDecoder(Reply::read, WELCOME_BYTES);

    /** Every request passes through here: Netty would let a write from its own thread overtake earlier ones. */
    private final java.util.Queue<Request> outgoing = new java.util.concurrent.ConcurrentLinkedQueue<>();

    private final AtomicBoolean drainScheduled = new AtomicBoolean();
    private final AtomicBoolean lateDrainScheduled = new AtomicBoolean();
    private final Runnable drain = this::drain;
    private volatile @Nullable Channel channel;
    private @Nullable String failure;

    TcpLink(Listener listener, int heartbeatTimeoutMillis, @Nullable SslHandler encryption) {
        this.listener = listener;
        this.encryption = encryption;
        this.heartbeatTimeoutMillis = heartbeatTimeoutMillis;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        channel = context.channel();
        context.pipeline().addFirst(new Heartbeat(heartbeatTimeoutMillis), decoder, new FrameEncoder());
        if (encryption != null) {
            context.pipeline().addFirst(encryption);
        }
    }

    @Override
    public void send(Request request) {
        outgoing.add(request);
        if (drainScheduled.compareAndSet(false, true)) {
            execute(drain);
        }
    }

    @Override
    public void sendSoon(Request request) {
        outgoing.add(request);
        if (!lateDrainScheduled.get() && lateDrainScheduled.compareAndSet(false, true)) {
            execute(() ->
                    requireNonNull(channel).eventLoop().schedule(this::drainLate, SOON_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    @Override
    public void close() {
        execute(() -> {
            drain();
            requireNonNull(channel).close();
        });
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Reply reply) {
        decoder.trustPeer(REPLY_BYTES);
        listener.onReply(reply);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
            Tls.refusal(handshake.cause()).ifPresent(listener::onReply);
            failure = "the TLS handshake failed: " + handshake.cause();
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (failure == null) {
            failure = cause instanceof DecoderException
                    ? "the other end does not speak Parley's protocol"
                    : String.valueOf(cause.getMessage());
        }
        context.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        NetworkThreads.release();
        listener.onClosed(failure == null ? "the broker closed the connection" : failure);
    }

    private void execute(Runnable task) {
        try {
            requireNonNull(channel).eventLoop().execute(task);
        } catch (RejectedExecutionException linkIsLongClosed) {
            outgoing.clear();
        }
    }

    private void drainLate() {
        lateDrainScheduled.set(false);
        drain();
    }

    private void drain() {
        Channel out = requireNonNull(channel);
        drainScheduled.set(false);
        for (Request request; (request = outgoing.poll()) != null; ) {
            out.write(request, out.voidPromise());
        }
        out.flush();
    }
}
