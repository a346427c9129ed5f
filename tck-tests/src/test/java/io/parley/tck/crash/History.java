package io.parley.tck.crash;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the clients of a broker did and saw, up to and including a final drain.
 *
 * @param operations each actor's in the order that it made them
 * @param finalStates by group, read after the drain
 */
public record History(List<Operation> operations, Map<String, String> finalStates) {
    /** The state of a group that has none. */
    public static final String NO_STATE = "";

    public enum Outcome {
        OK,
        FAILED,
        UNKNOWN
    }

    /** A message, whose id is unique in the history. */
    public record Sent(String id, String group) {}

    /** A time during which a group was certainly locked, in nanoseconds, and the state found there. */
    public record Hold(String group, long from, long to, String stateRead) {}

    /**
     * A transaction, or a send outside one. One whose outcome is unknown is judged by its sends, so it must have some.
     *
     * @param hold if present, the operation also wrote the {@link #fold} of what it read and received
     */
    public record Operation(
            String actor, Outcome outcome, List<String> received, List<Sent> sent, Optional<Hold> hold) {}

    /** The state after these messages. It depends on each of them and on their order. */
    public static String fold(String state, List<String> messages) {
        String folded = state;
        for (String message : messages) {
            folded = message + "#" + Integer.toHexString((folded + message).hashCode());
        }
        return folded;
    }
}
