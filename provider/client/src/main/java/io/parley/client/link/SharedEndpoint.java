package io.parley.client.link;

import io.parley.protocol.link.Endpoint;
import io.parley.protocol.link.Link;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A factory's endpoint. It stays open until the factory and all its connections have closed. */
public final class SharedEndpoint {
    private final BrokerUrl url;
    private @Nullable Endpoint endpoint;
    private int users = 1;
    private volatile long mostReconnectMillis = Long.MAX_VALUE;

    /** The caller is the first user. */
    public SharedEndpoint(BrokerUrl url) {
        this.url = url;
    }

    public BrokerUrl url() {
        return url;
    }

    /** How long calls wait for a lost broker. */
    public long reconnectMillis() {
        return Math.min(url.millis(BrokerUrl.Option.RECONNECT_TIMEOUT), mostReconnectMillis);
    }

    public void limitReconnectMillis(long most) {
        mostReconnectMillis = most;
    }

    public synchronized void retain() {
        users++;
    }

    public synchronized void release() {
        if (--users == 0 && endpoint != null) {
            endpoint.close();
            endpoint = null;
        }
    }

    public Link connect(Link.Listener listener) throws IOException {
        return endpoint().connect(listener);
    }

    private synchronized Endpoint endpoint() throws IOException {
        if (endpoint == null) {
            endpoint = url.openEndpoint();
        }
        return endpoint;
    }
}
