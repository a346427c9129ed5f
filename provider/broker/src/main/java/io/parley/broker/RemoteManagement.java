package io.parley.broker;

import org.jspecify.annotations.Nullable;

/**
 * {@link Management} of a broker in another process, under the manage right of the user who logs in. It needs
 * {@code io.parley:parley-client} on the class path, and no JVM flags.
 *
 * <pre>{@code
 * try (RemoteManagement management = RemoteManagement.connect("parley://localhost")) {
 *     System.out.println(management.why("orders", "customer-7").explanation());
 * }
 * }</pre>
 *
 * <p>Threads may share it, and take turns. A call whose connection is lost is not repeated, and may have taken effect.
 * The next call connects again, to the leader if it is a cluster. {@link #handOver} loses its connection as a matter of
 * course, and learns its outcome from the next leader.
 */
public interface RemoteManagement extends Management, AutoCloseable {
    /** Connects with the login that the URL has, if any. */
    static RemoteManagement connect(String url) {
        return connect(url, null, null);
    }

    /**
     * Connects with a login that takes the place of the URL's own, unless the user is null.
     *
     * @param url as for a connection factory
     * @throws io.parley.broker.management.ManagementException if the URL is wrong, the login is refused, or no broker answers
     */
    static RemoteManagement connect(String url, @Nullable String user, @Nullable String password) {
        return ManagementProxy.connect(url, user, password);
    }

    @Override
    void close();
}
