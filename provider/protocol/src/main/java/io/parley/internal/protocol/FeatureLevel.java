package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;

/**
 * Numbers what releases have added to the journal, the Raft log and the protocol. A level only adds to those before it:
 * new tags, and new fields at the end of a value. Nobody writes or sends what its reader's level lacks.
 */
public final class FeatureLevel {
    /** What everyone understands, and all that can be assumed of someone who does not name a level. */
    public static final int FIRST = 1;

    /** A cluster's shipments carry a digest of all that came before them. */
    public static final int DIGESTS = 2;

    /** A record can hold back one ungrouped message. The first release would hold back all of its priority. */
    public static final int UNGROUPED_BACKOFF = DIGESTS;

    /** Records can hold de-duplication ids and the policy's newer settings, and a subscription's topic can be a pattern. */
    public static final int PEER_FEATURES = DIGESTS;

    /** Group timers, a dialog's chosen target group, dropped declarations, retention and the age of state. */
    public static final int SAGAS = DIGESTS;

    /** A client can report why a message failed, and records can hold that, and which message stopped a queue. */
    public static final int FAILURE_CAUSES = DIGESTS;

    /** A client can acknowledge within an offer, and records can say whose an offer is. */
    public static final int ACKNOWLEDGING_AHEAD = DIGESTS;

    /** Brokers can forward to each other, and records can hold routes and transmission queues. */
    public static final int ROUTES = DIGESTS;

    /** The highest that this release understands. */
    public static final int NEWEST = DIGESTS;

    private FeatureLevel() {}

    public static int readIfPresent(ByteBuf in) {
        return in.isReadable() ? Wire.readCount(in) : FIRST;
    }
}
