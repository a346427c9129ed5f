package io.parley.broker.journal;

import org.jspecify.annotations.Nullable;

/** The journal cannot be opened, read or written. The message names the cause. */
public final class JournalException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public JournalException(String message) {
        super(message);
    }

    public JournalException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
