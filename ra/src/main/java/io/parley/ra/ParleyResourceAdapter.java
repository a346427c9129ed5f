package io.parley.ra;

import static java.util.Objects.requireNonNull;

import io.parley.client.link.NetworkThreads;
import io.parley.jms.xa.ParleyXAResource;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.NamingException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** Parley in an application server. Its properties are the defaults of every bean and connection factory. */
public final class ParleyResourceAdapter extends BrokerProperties implements ResourceAdapter {
    private static final long serialVersionUID = 1L;

    private record Key(MessageEndpointFactory endpoints, ActivationSpec spec) {}

    private final transient Map<Key, Activation> activations = new ConcurrentHashMap<>();
    private transient volatile @Nullable BootstrapContext context;

    @Override
    public void start(BootstrapContext context) throws ResourceAdapterInternalException {
        try {
            defaults().factory().close();
        } catch (IllegalArgumentException e) {
            throw new ResourceAdapterInternalException(e.getMessage(), e);
        }
        this.context = context;
    }

    @Override
    public void stop() {
        activations.keySet().forEach(key -> endpointDeactivation(key.endpoints(), key.spec()));
        try {
            NetworkThreads.endWithoutLingering();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            ThreadState.clear();
        }
    }

    @Override
    public void endpointActivation(MessageEndpointFactory endpoints, ActivationSpec spec) throws ResourceException {
        if (!(spec instanceof ParleyActivationSpec ours)) {
            throw new NotSupportedException("The activation is for another resource adapter");
        }
        ours.validate();
        Activation activation = new Activation(this, endpoints, ours);
        activation.start();
        activations.put(new Key(endpoints, spec), activation);
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory endpoints, ActivationSpec spec) {
        Activation activation = activations.remove(new Key(endpoints, spec));
        if (activation != null) {
            activation.stop();
        }
    }

    /** One for each broker. They connect for each call, since a server never says that it has finished with one. */
    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
        Map<String, XAResource> byBroker = new LinkedHashMap<>();
        try {
            for (ActivationSpec spec : specs) {
                if (spec instanceof ParleyActivationSpec ours) {
                    try (XAConnection connection =
                            ours.targetIn(this).withoutClientId().connect()) {
                        ParleyXAResource resource =
                                (ParleyXAResource) connection.createXASession().getXAResource();
                        byBroker.putIfAbsent(resource.brokerId(), new Enlistment(resource, transactions()));
                    }
                }
            }
        } catch (JMSException | NamingException e) {
            throw new ResourceException("Recovery cannot reach the broker: " + e.getMessage(), e);
        } finally {
            ThreadState.clear();
        }
        return byBroker.values().toArray(XAResource[]::new);
    }

    /** WildFly makes an unconfigured adapter for each resource that an application defines, which these still reach. */
    Target defaults() {
        return target().or(new Target(setting("url"), setting("user"), setting("password"), null));
    }

    private static @Nullable String setting(String name) {
        String value = System.getProperty("parley." + name, System.getenv("PARLEY_" + name.toUpperCase(Locale.ROOT)));
        return value == null || value.isEmpty() ? null : value;
    }

    BootstrapContext context() {
        return requireNonNull(context, "The resource adapter has not been started");
    }

    TransactionSynchronizationRegistry transactions() {
        return context().getTransactionSynchronizationRegistry();
    }
}
