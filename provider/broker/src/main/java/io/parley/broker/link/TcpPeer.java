package io.parley.broker.link;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.util.NetUtil;
import io.parley.broker.engine.Client;
import io.parley.broker.engine.Peer;
import io.parley.broker.runtime.BrokerThread;
import io.parley.protocol.Command;
import io.parley.protocol.Fault;
import io.parley.protocol.MalformedException;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import io.parley.protocol.link.FrameDecoder;
import io.parley.protocol.link.FrameEncoder;
import io.parley.protocol.link.Heartbeat;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The broker's end of one TCP connection. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, which is what is watched.
final class TcpPeer extends SimpleChannelInboundHandler<Request> implements Peer {
    private static final Logger LOG = LoggerFactory.getLogger(TcpPeer.class);
    private static final int GREETING_SECONDS = 10;
    private static final int SHORTEST_HEARTBEAT_TIMEOUT_MILLIS = 100;
    private static final int LONGEST_HEARTBEAT_TIMEOUT_MILLIS = 600_000;

    private final BrokerThread broker;
    private final Channel channel;
    private final FrameDecoder decoder = new FrameDecoder(Request::read);
    private final String origin;
    private final Client client;
    private final java.util.concurrent.Future<?> greetingDeadline;

    TcpPeer(BrokerThread broker, Channel channel) {
        this.broker = broker;
        this.channel = channel;
        this.origin = "from " + NetUtil.toSocketAddressString((InetSocketAddress) channel.remoteAddress());
        this.greetingDeadline = channel.eventLoop().schedule(this::close, GREETING_SECONDS, TimeUnit.SECONDS);
        this.client = broker.connect(this);
        channel.pipeline().addLast(decoder, new FrameEncoder(), this);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Request request) {
        if (request.command() instanceof Command.Hello hello && greetingDeadline.cancel(false)) {
            int timeout = Math.max(
                    SHORTEST_HEARTBEAT_TIMEOUT_MILLIS,
                    Math.min(hello.heartbeatTimeoutMillis(), LONGEST_HEARTBEAT_TIMEOUT_MILLIS));
            channel.pipeline().addFirst(new Heartbeat(timeout));
            decoder.trustPeer();
        }
        broker.handle(client, request);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        greetingDeadline.cancel(false);
        broker.disconnect(this, client);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        Throwable cause =
                failure instanceof DecoderException && failure.getCause() != null ? failure.getCause() : failure;
        LOG.info("Closing {}: {}", client, cause.getMessage());
        if (cause instanceof MalformedException) {
            send(Reply.dismissal(Fault.PROTOCOL, String.valueOf(cause.getMessage())));
        }
        close();
    }

    @Override
    public void send(Reply reply) {
        channel.write(reply, channel.voidPromise());
    }

    @Override
    public void flush() {
        channel.flush();
    }

    @Override
    public void close() {
        channel.flush().close();
    }

    @Override
    public String origin() {
        return origin;
    }
}
