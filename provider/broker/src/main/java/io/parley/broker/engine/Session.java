package io.parley.broker.engine;

import io.parley.broker.engine.record.Origin;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The broker's side of a JMS session. It has a waiter or an offer, or neither, never both. */
final class Session {
    final Client client;
    final int number;
    final boolean transacted;
    final Work work = new Work(this);
    final Map<Integer, View> consumers = new HashMap<>();

    final Map<Integer, Browser> browsers = new HashMap<>();

    long lastClaim;

    @Nullable
    Waiter waiter;

    @Nullable
    Offer offer;

    /** Ends the hold that follows an automatic acknowledgement. */
    Timers.@Nullable Timer holdLapse;

    Session(Client client, int number, boolean transacted) {
        this.client = client;
        this.number = number;
        this.transacted = transacted;
    }

    Origin origin(long request) {
        return new Origin(client.id, number, request);
    }

    @Override
    public String toString() {
        return "session " + number + " of " + client;
    }
}
