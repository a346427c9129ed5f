package io.parley.internal.broker.engine.support;

import io.parley.internal.protocol.Address;
import java.util.Map;

/** One name space for operators, over those of queues, subscriptions, temporary queues and transmission queues. */
public final class QueueNames {
    private static final Map<Address.Kind, String> PREFIXES = Map.of(
            Address.Kind.QUEUE,
            "queue:",
            Address.Kind.SUBSCRIPTION,
            "subscription:",
            Address.Kind.TEMPORARY_QUEUE,
            "temporary:",
            Address.Kind.TRANSMISSION,
            "transmission:");

    private QueueNames() {}

    public static Address parse(String name) {
        for (Map.Entry<Address.Kind, String> prefix : PREFIXES.entrySet()) {
            if (name.startsWith(prefix.getValue())) {
                return new Address(
                        prefix.getKey(), name.substring(prefix.getValue().length()));
            }
        }
        return Address.queue(name);
    }

    public static String of(Address address) {
        return parse(address.name()).equals(address) ? address.name() : PREFIXES.get(address.kind()) + address.name();
    }
}
