package io.parley.protocol;

/** The bounds that client and broker agree on. */
public final class Limits {
    /** An encoded message, or a group's state. */
    public static final int MESSAGE_BYTES = 128 << 20;

    /** The sends and state of one transaction, which travel as one request. */
    public static final int TRANSACTION_BYTES = 256 << 20;

    /** The messages of one offer. */
    public static final int OFFER_MESSAGES = 1024;

    /** An offer ends with the item that takes it past this size. */
    public static final int OFFER_BYTES = 1 << 20;

    /** How long the broker remembers, for a client that is away, which of its requests took effect. */
    public static final long OUTCOME_MILLIS = 24 * 3_600_000;

    /** A destination's or a subscription's name, a group id or a client id. */
    public static final int NAME_CHARACTERS = 1000;

    public static final int HIGHEST_PRIORITY = 9;

    private Limits() {}
}
