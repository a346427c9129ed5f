package io.parley.internal.protocol;

import io.parley.internal.protocol.reply.BrokerLimits;

/** The fixed bounds that client and broker agree on. Those that an operator can set are {@link BrokerLimits}. */
public final class Limits {
    /** A message or a group's state, unless the broker has been given another limit. */
    public static final int MESSAGE_BYTES = 128 << 20;

    /** The highest that such a limit can be set, which leaves a transaction room for the message's envelope. */
    public static final int LARGEST_VALUE_BYTES = 255 << 20;

    /** The sends and state of one transaction, which travel as one request. A broker may allow less. */
    public static final int TRANSACTION_BYTES = 256 << 20;

    /** The largest request that this JVM could take: it is held as frames, then as values, and then as a record. */
    public static final int AFFORDABLE_BYTES =
            (int) Math.min(TRANSACTION_BYTES, (Runtime.getRuntime().maxMemory() / 4) & -(1 << 20));

    /** A message's headers and properties, which the broker decodes to select by. */
    public static final int HEADER_BYTES = 1 << 20;

    /** What a peer may send before its login is accepted. */
    public static final int LOGIN_BYTES = 16 << 10;

    /** The messages of one offer. */
    public static final int OFFER_MESSAGES = 1024;

    /** An offer ends with the item that takes it past this size. */
    public static final int OFFER_BYTES = 1 << 20;

    /** How long the broker remembers, for a client that is away, which of its requests took effect. */
    public static final long OUTCOME_MILLIS = 24 * 3_600_000;

    /** A destination's or a subscription's name, a group id or a client id. */
    public static final int NAME_CHARACTERS = 1000;

    public static final int SELECTOR_CHARACTERS = 16_384;

    /** The open sessions of one connection. */
    public static final int SESSIONS = 10_000;

    public static final String TOO_MANY_SESSIONS = "A connection is limited to " + SESSIONS + " open sessions";

    /** The unfinished enumerations of one connection whose places the broker keeps. */
    public static final int ENUMERATIONS = 100;

    /** The routes of one broker. */
    public static final int ROUTES = 1000;

    /** The brokers in the list of one route. */
    public static final int ROUTE_BROKERS = 256;

    public static final int HIGHEST_PRIORITY = 9;

    private Limits() {}
}
