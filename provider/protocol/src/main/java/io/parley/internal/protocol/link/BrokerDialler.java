package io.parley.internal.protocol.link;

import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import org.jspecify.annotations.Nullable;

/** Opens links to the broker, or the cluster's leader, that a URL names, and logs in. */
public interface BrokerDialler extends AutoCloseable {
    /** A link whose greeting has been answered. */
    record Welcomed(Link link, Event.Welcome welcome) {}

    /** Why there is no link. */
    final class DialFailure extends Exception {
        private static final long serialVersionUID = 1L;

        public final Fault fault;

        public DialFailure(Fault fault, String message) {
            super(message);
            this.fault = fault;
        }
    }

    /** Blocks for no longer than the URL's time-outs. The listener hears only of what follows the welcome. */
    Welcomed dial(Link.Listener listener) throws DialFailure;

    /** Called once its links are closed. */
    @Override
    void close();

    /** The service that the client's jar provides, so that the broker need not depend on it. */
    interface Opener {
        /** Throws an {@link IllegalArgumentException} that names what is wrong with the URL. */
        BrokerDialler open(String url, @Nullable String user, @Nullable String password);
    }
}
