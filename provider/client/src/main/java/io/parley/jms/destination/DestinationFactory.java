package io.parley.jms.destination;

import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/** Rebuilds a queue or a topic that a JNDI directory stored as a reference. */
public final class DestinationFactory implements ObjectFactory {
    private static final String NAME = "name";

    static Reference referenceTo(NamedDestination destination) {
        return new Reference(
                destination.getClass().getName(),
                new StringRefAddr(NAME, destination.toString()),
                DestinationFactory.class.getName(),
                null);
    }

    @Override
    public @Nullable Object getObjectInstance(
            @Nullable Object object,
            @Nullable Name name,
            @Nullable Context context,
            @Nullable Hashtable<?, ?> environment) {
        if (object instanceof Reference reference
                && reference.get(NAME) instanceof StringRefAddr address
                && address.getContent() instanceof String destination) {
            if (ParleyQueue.class.getName().equals(reference.getClassName())) {
                return new ParleyQueue(destination);
            }
            if (ParleyTopic.class.getName().equals(reference.getClassName())) {
                return new ParleyTopic(destination);
            }
        }
        return null;
    }
}
