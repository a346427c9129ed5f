package io.parley.jms.failure;

import jakarta.jms.JMSException;

/**
 * The connection was lost during a commit or a send, and the broker stayed away too long for the client to ask what
 * happened. The call takes effect wholly or not at all.
 */
public final class OutcomeUnknownException extends JMSException {
    private static final long serialVersionUID = 1L;

    /** Takes the arguments of {@link JMSException#JMSException(String, String)}. */
    public OutcomeUnknownException(String message, String errorCode) {
        super(message, errorCode);
    }
}
