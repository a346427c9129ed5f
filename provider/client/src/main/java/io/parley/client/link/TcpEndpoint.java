package io.parley.client.link;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.link.Endpoint;
import io.parley.protocol.link.Link;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A broker at the first of these addresses that answers. */
final class TcpEndpoint implements Endpoint {
    private final List<InetSocketAddress> hosts;
    private final BrokerUrl url;
    private final @Nullable Tls tls;

    TcpEndpoint(List<InetSocketAddress> hosts, BrokerUrl url, @Nullable Tls tls) {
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
        Socket socket = new Socket(Proxy.NO_PROXY);
        // On a virtual thread the flag would close the socket.
        boolean interrupted = Thread.interrupted();
        try {
            socket.setTcpNoDelay(true);
            socket.connect(address, url.millis(BrokerUrl.Option.CONNECT_TIMEOUT));
            int heartbeatTimeoutMillis = url.millis(BrokerUrl.Option.HEARTBEAT_TIMEOUT);
            socket.setSoTimeout(heartbeatTimeoutMillis);
            return TcpLink.start(
                    socket, tls == null ? socket : tls.secure(socket, name), listener, heartbeatTimeoutMillis);
        } catch (IOException e) {
            socket.close();
            // Such an answer to the greeting is final, whatever is reported after it.
            Tls.refusal(e).ifPresent(listener::onReply);
            throw new IOException(e.getMessage() + ": " + address, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() {}
}
