package io.parley.client;

import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.CompletableFuture;

/** Turns what went wrong into the exception that JMS names for it. */
public final class Failures {
    private Failures() {}

    public static JMSException illegalState(String message) {
        return new jakarta.jms.IllegalStateException(message);
    }

    static JMSException of(Fault fault, String message) {
        String code = fault.name();
        return switch (fault) {
            case ROLLED_BACK, DEADLOCK -> new TransactionRolledBackException(message, code);
            case ILLEGAL_STATE -> new jakarta.jms.IllegalStateException(message, code);
            case INVALID_DESTINATION -> new InvalidDestinationException(message, code);
            case LIMIT -> new ResourceAllocationException(message, code);
            case PROTOCOL, LOCK_TIMEOUT -> new JMSException(message, code);
        };
    }

    static JMSException caused(String message, Exception cause) {
        JMSException exception = new JMSException(message, null, cause);
        exception.initCause(cause);
        return exception;
    }

    /** Waits for an answer, through any interrupt: a caller must not be left wondering whether it committed. */
    static void await(CompletableFuture<Event> answer) throws JMSException {
        if (answer.join() instanceof Event.Failed failed) {
            throw of(failed.fault(), failed.message());
        }
    }
}
