package io.parley.client.link;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.parley.protocol.link.Endpoint;
import io.parley.protocol.link.Link;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A broker at the first of these addresses that answers. */
final class TcpEndpoint implements Endpoint {
    private final List<InetSocketAddress> hosts;
    private final BrokerUrl url;
    private final @Nullable SslContext tls;

    TcpEndpoint(List<InetSocketAddress> hosts, BrokerUrl url, @Nullable SslContext tls) {
        this.hosts = hosts;
        this.url = url;
        this.tls = tls;
    }

    @Override
    public Link connect(Link.Listener listener) throws IOException {
        IOException failure = null;
        for (InetSocketAddress host : hosts) {
            try {
                // Resolved afresh, and here, where a slow name server holds up no other link.
                for (InetAddress address : InetAddress.getAllByName(host.getHostString())) {
                    try {
                        return connect(new InetSocketAddress(address, host.getPort()), host.getHostString(), listener);
                    } catch (IOException e) {
                        failure = e;
                    }
                }
            } catch (java.net.UnknownHostException e) {
                failure = e;
            }
        }
        throw requireNonNull(failure);
    }

    private Link connect(InetSocketAddress address, String name, Link.Listener listener) throws IOException {
        SslHandler encryption = tls == null ? null : tls.newHandler(ByteBufAllocator.DEFAULT, name, address.getPort());
        TcpLink link = new TcpLink(listener, url.millis(BrokerUrl.Option.HEARTBEAT_TIMEOUT), encryption);
        ChannelFuture connected = new Bootstrap()
                .group(NetworkThreads.acquire())
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, url.millis(BrokerUrl.Option.CONNECT_TIMEOUT))
                .handler(link)
                .connect(address)
                .awaitUninterruptibly();
        if (!connected.isSuccess()) {
            NetworkThreads.release();
            throw new IOException(connected.cause().getMessage(), connected.cause());
        }
        return link;
    }

    @Override
    public void close() {}
}
