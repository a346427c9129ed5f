package io.parley.jms.failure;

import jakarta.jms.JMSRuntimeException;
import org.jspecify.annotations.Nullable;

/** The unchecked form of {@link OutcomeUnknownException}. */
public final class OutcomeUnknownRuntimeException extends JMSRuntimeException {
    private static final long serialVersionUID = 1L;

    /** Takes the arguments of {@link JMSRuntimeException#JMSRuntimeException(String, String, Throwable)}. */
    public OutcomeUnknownRuntimeException(@Nullable String message, @Nullable String errorCode, Throwable cause) {
        super(message, errorCode, cause);
    }
}
