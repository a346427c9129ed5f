package io.parley.conversation.processor;

import io.parley.conversation.Group;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Where a processor keeps state, and how its units of work begin and end. By default the broker keeps it. */
@FunctionalInterface
public interface StateStore {

    /** Opens a reader's first session on that queue. A reader closes it and opens another after a failure. */
    Session open(ConnectionFactory factory, String queue) throws Exception;

    /** Runs one unit of work after another, for one thread. */
    interface Session {
        /** The context whose receives and sends are part of each unit of work. */
        JMSContext jms();

        /** Begins a unit of work, before its group is locked. */
        void begin() throws Exception;

        /** The state of a group that the unit of work has locked. It is asked for once, and only if it is used. */
        Optional<byte[]> read(Group group) throws Exception;

        /** Replaces that group's state, or with null deletes it. */
        void write(Group group, byte @Nullable [] state) throws Exception;

        /** Ends the unit of work, even if it throws. It may return before the outcome is known. */
        Future<?> commit() throws Exception;

        /** Undoes the unit of work. */
        void rollback() throws Exception;

        /** Opens a further session for the same thread, if this store's commits can overlap. */
        default Optional<Session> another() throws Exception {
            return Optional.empty();
        }

        /** Undoes any unit of work that is open, and closes the context. */
        void close() throws Exception;
    }
}
