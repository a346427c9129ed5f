package io.parley.broker.engine;

import java.util.LinkedHashMap;
import java.util.Map;

/** The broker's side of a connection. Outside the engine it is only a handle. */
public final class Client {
    final long number;
    final Peer peer;
    final Map<Integer, Session> sessions = new LinkedHashMap<>();
    boolean greeted;
    boolean gone;

    Client(long number, Peer peer) {
        this.number = number;
        this.peer = peer;
    }

    @Override
    public String toString() {
        return "connection " + number + " (" + peer.origin() + ")";
    }
}
