package io.parley.jms;

import io.parley.jms.destination.ParleyQueue;
import io.parley.jms.destination.ParleyTopic;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * A read-only JNDI context that is made from its environment, such as a {@code jndi.properties}.
 *
 * <pre>
 * java.naming.factory.initial = io.parley.jms.ParleyInitialContextFactory
 * connectionFactory.jms/Factory = parley://127.0.0.1:7680
 * queue.jms/Orders = orders
 * topic.jms/Prices = prices
 * </pre>
 *
 * <p>{@code dynamicQueues/X} and {@code dynamicTopics/X} need no entry. {@code java.naming.provider.url} is the URL of
 * {@code ConnectionFactory}, {@code QueueConnectionFactory} and {@code TopicConnectionFactory}.
 */
public final class ParleyInitialContextFactory implements InitialContextFactory {
    private static final String FACTORY = "connectionFactory";
    private static final List<String> DEFAULT_NAMES =
            List.of("ConnectionFactory", "QueueConnectionFactory", "TopicConnectionFactory", "XAConnectionFactory");

    /** JNDI calls this. */
    public ParleyInitialContextFactory() {}

    @Override
    public Context getInitialContext(@Nullable Hashtable<?, ?> environment) throws NamingException {
        Map<?, ?> entries = environment == null ? Map.of() : environment;
        Map<String, Object> bindings = new HashMap<>();
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            String[] key = entry.getKey().toString().split("\\.", 2);
            if (key.length == 2 && List.of(FACTORY, "queue", "topic").contains(key[0])) {
                Object bound =
                        create(key[0], key[1], entry.getValue().toString().strip());
                if (bindings.put(key[1], bound) != null) {
                    throw new ConfigurationException("The JNDI name " + Text.quote(key[1]) + " is defined twice");
                }
            }
        }
        Object url = entries.get(Context.PROVIDER_URL);
        if (url == null && bindings.values().stream().noneMatch(ParleyConnectionFactory.class::isInstance)) {
            url = new ParleyConnectionFactory().getUrl();
        }
        for (String name : DEFAULT_NAMES) {
            if (url != null && !bindings.containsKey(name)) {
                bindings.put(name, create(FACTORY, name, url.toString().strip()));
            }
        }
        return new ReadOnlyContext(bindings, entries, "");
    }

    private static Object create(String kind, String name, String value) throws NamingException {
        if (value.isEmpty()) {
            throw new ConfigurationException("The JNDI name " + Text.quote(name) + " has no value");
        }
        return switch (kind) {
            case "queue" -> new ParleyQueue(value);
            case "topic" -> new ParleyTopic(value);
            default -> ConnectionFactories.shared(name, Map.of(ConnectionFactories.URL, value));
        };
    }
}
