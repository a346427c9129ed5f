package io.parley.internal.jms.message;

import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.TypedValues;
import io.parley.jms.destination.ParleyQueue;
import io.parley.jms.destination.ParleyTemporaryQueue;
import io.parley.jms.destination.ParleyTemporaryTopic;
import io.parley.jms.destination.ParleyTopic;
import io.parley.protocol.Text;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/** Translates between JMS destinations and the broker's addresses. */
public final class Destinations {

    private Destinations() {}

    /**
     * The address of a destination. Another provider's queue or topic is taken by its name.
     *
     * @throws InvalidDestinationException if there is no destination, or it has no usable name
     */
    public static Address addressOf(@Nullable Destination destination) throws JMSException {
        if (destination == null) {
            throw new InvalidDestinationException("The destination is null");
        } else if (destination instanceof ParleyTemporaryQueue queue) {
            return new Address(Address.Kind.TEMPORARY_QUEUE, checked(queue.getQueueName()));
        } else if (destination instanceof ParleyTemporaryTopic topic) {
            return new Address(Address.Kind.TEMPORARY_TOPIC, checked(topic.getTopicName()));
        } else if (destination instanceof Queue queue) {
            return queueNamed(checked(queue.getQueueName()));
        } else if (destination instanceof Topic topic) {
            return topicNamed(checked(topic.getTopicName()));
        }
        throw new InvalidDestinationException(
                "A " + destination.getClass().getName() + " is neither a queue nor a topic");
    }

    /**
     * The address to put in a message's header. It is null for another provider's destination that cannot be named:
     * JMS lets a provider drop such a header, but the message must be accepted.
     */
    public static @Nullable Address headerAddressOf(@Nullable Destination destination) throws JMSException {
        if (destination == null) {
            return null;
        }
        try {
            return addressOf(destination);
        } catch (JMSException failure) {
            if (destination.getClass().getPackage() == ParleyQueue.class.getPackage()) {
                throw failure;
            }
            return null;
        }
    }

    /** The destination at an address. Only a temporary one uses the deletion. */
    public static Destination of(Address address, ParleyTemporaryQueue.Deletion deletion) {
        return switch (address.kind()) {
            case QUEUE, DIALOG -> new ParleyQueue(address.name());
            case TOPIC -> new ParleyTopic(address.name());
            case TEMPORARY_QUEUE -> new ParleyTemporaryQueue(address.name(), deletion);
            case TEMPORARY_TOPIC -> new ParleyTemporaryTopic(address.name(), deletion);
            case SUBSCRIPTION, TRANSMISSION ->
                throw new IllegalArgumentException("The internal queue " + address + " is not a destination");
        };
    }

    private static Address topicNamed(String name) {
        return new Address(Address.isTemporaryName(name) ? Address.Kind.TEMPORARY_TOPIC : Address.Kind.TOPIC, name);
    }

    /** A dialog and a temporary queue are known by their names, so that code which keeps a reply-to by name can reply. */
    private static Address queueNamed(String name) {
        if (Address.isTemporaryName(name)) {
            return new Address(Address.Kind.TEMPORARY_QUEUE, name);
        }

        return new Address(DialogHandle.parse(name) == null ? Address.Kind.QUEUE : Address.Kind.DIALOG, name);
    }

    private static String checked(@Nullable String name) throws InvalidDestinationException {
        if (name == null || name.isEmpty()) {
            throw new InvalidDestinationException("The destination's name is empty");
        }
        if (name.length() > Limits.NAME_CHARACTERS) {
            throw new InvalidDestinationException("The destination name " + Text.quote(name) + " is longer than "
                    + Limits.NAME_CHARACTERS + " characters");
        }
        if (!TypedValues.isWellFormed(name)) {
            throw new InvalidDestinationException(
                    "The destination name " + Text.quote(name) + " has an unpaired surrogate");
        }
        return name;
    }
}
