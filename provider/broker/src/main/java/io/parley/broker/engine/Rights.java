package io.parley.broker.engine;

import java.util.Optional;

/** What a connection's user may do. The engine asks on its own thread, so the answers must be quick. */
public interface Rights {
    /** For a broker that has no users. */
    Rights ALL = (right, destination) -> true;

    enum Right {
        SEND,
        RECEIVE,
        MANAGE
    }

    /** Whether the user has the right on the queue or topic of that name. */
    boolean allows(Right right, String destination);

    /** The user's name, if the broker has users. */
    default Optional<String> user() {
        return Optional.empty();
    }
}
