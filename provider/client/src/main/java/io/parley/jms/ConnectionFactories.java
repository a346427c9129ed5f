package io.parley.jms;

import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a connection factory that a JNDI directory stored as a reference. Every lookup of a name with the same
 * settings gives the same object, since each factory keeps an embedded broker running until it is closed.
 */
public final class ConnectionFactories implements ObjectFactory {
    static final String URL = "url";
    private static final String USER = "user";
    private static final String PASSWORD = "password";
    private static final String CLIENT_ID = "clientID";
    private static final Map<List<?>, ParleyConnectionFactory> SHARED = new ConcurrentHashMap<>();

    /** JNDI calls this. */
    public ConnectionFactories() {}

    @Override
    public @Nullable Object getObjectInstance(
            @Nullable Object object,
            @Nullable Name name,
            @Nullable Context context,
            @Nullable Hashtable<?, ?> environment)
            throws NamingException {
        if (!(object instanceof Reference reference)
                || !ParleyConnectionFactory.class.getName().equals(reference.getClassName())) {
            return null;
        }
        Map<String, String> properties = new HashMap<>();
        for (String property : List.of(URL, USER, PASSWORD, CLIENT_ID)) {
            RefAddr address = reference.get(property);
            if (address != null && address.getContent() instanceof String value) {
                properties.put(property, value);
            }
        }
        return shared(String.valueOf(name), properties);
    }

    static Reference referenceTo(ParleyConnectionFactory factory) {
        Reference reference =
                new Reference(ParleyConnectionFactory.class.getName(), ConnectionFactories.class.getName(), null);
        reference.add(new Property(URL, factory.getUrl()));
        reference.add(new Property(USER, factory.getUser()));
        reference.add(new Property(PASSWORD, factory.getPassword()));
        reference.add(new Property(CLIENT_ID, factory.getClientID()));
        return reference;
    }

    static ParleyConnectionFactory shared(String name, Map<String, String> properties) throws NamingException {
        try {
            return SHARED.computeIfAbsent(List.of(name, properties), unused -> create(properties));
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException("The connection factory " + Text.quote(name) + ": " + e.getMessage());
        }
    }

    private static ParleyConnectionFactory create(Map<String, String> properties) {
        ParleyConnectionFactory factory = new ParleyConnectionFactory(
                properties.getOrDefault(URL, ""), properties.get(USER), properties.get(PASSWORD));
        factory.setClientID(properties.get(CLIENT_ID));
        return factory;
    }

    /** Keeps its value out of the reference's text, which containers log. */
    private static final class Property extends StringRefAddr {
        private static final long serialVersionUID = 1L;

        Property(String name, @Nullable String value) {
            super(name, value);
        }

        @Override
        public String toString() {
            return "Type: " + getType() + "\n";
        }
    }
}
