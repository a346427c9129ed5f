package io.parley.ra;

import io.parley.jms.ParleyConnectionFactory;
import io.parley.protocol.Text;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.resource.spi.ConnectionRequestInfo;
import org.jspecify.annotations.Nullable;

/** A broker and a login, of which any part may be left to a fallback. */
record Target(
        @Nullable String url,
        @Nullable String user,
        @Nullable String password,
        @Nullable String clientId) implements ConnectionRequestInfo {

    /** An application that names a user is never lent the configured password. */
    static Target login(@Nullable String user, @Nullable String password) {
        String name = BrokerProperties.stripped(user);
        return new Target(null, name, name != null && password == null ? "" : password, null);
    }

    Target or(Target fallback) {
        return new Target(
                url == null ? fallback.url : url,
                user == null ? fallback.user : user,
                password == null ? fallback.password : password,
                clientId == null ? fallback.clientId : clientId);
    }

    /** For a connection that must not take the id from the one that uses it. */
    Target withoutClientId() {
        return new Target(url, user, password, null);
    }

    /** Throws an {@link IllegalArgumentException} if the URL is not valid. */
    ParleyConnectionFactory factory() {
        ParleyConnectionFactory factory =
                url == null ? new ParleyConnectionFactory() : new ParleyConnectionFactory(url);
        factory.setUser(user);
        factory.setPassword(password);
        factory.setClientID(clientId);
        return factory;
    }

    XAConnection connect() throws JMSException {
        try (ParleyConnectionFactory factory = factory()) {
            return factory.createXAConnection();
        }
    }

    /** Leaves out the password, and the URL, which may hold one. */
    @Override
    public String toString() {
        return user == null ? "the configured login" : Text.quote(user);
    }
}
