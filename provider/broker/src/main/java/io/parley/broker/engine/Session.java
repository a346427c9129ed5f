package io.parley.broker.engine;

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

    @Override
    public String toString() {
        return "session " + number + " of " + client;
    }
}
