package io.parley.broker.engine;

import io.parley.protocol.Reply;

/** The engine's way out to one connection. No method blocks or calls back into the engine. */
public interface Peer {
    void send(Reply reply);

    /** Follows a run of sends. */
    void flush();

    /** Ends the connection after what has been sent. */
    void close();

    /** Where the connection comes from, for people to read. */
    String origin();
}
