package io.parley.broker.management;

import org.jspecify.annotations.Nullable;

/** An operator's call was refused, or could not be made. The message says why, with users' text escaped. */
public final class ManagementException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What went wrong. */
    public enum Kind {
        /** An argument is missing or makes no sense, or there is no such call. */
        INVALID,
        /** The login was refused, or the user lacks the manage right. */
        DENIED,
        /** There is no such queue. */
        NOT_FOUND,
        /** It cannot be done as things are now. */
        CONFLICT,
        /** The broker is closed or cannot be reached. */
        UNAVAILABLE
    }

    private final Kind kind;

    public ManagementException(Kind kind, String message) {
        this(kind, message, null);
    }

    public ManagementException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** What a single broker says to a call that needs a cluster. */
    public static ManagementException noCluster() {
        return new ManagementException(Kind.CONFLICT, "This is a single broker, and not a node of a cluster");
    }

    public Kind kind() {
        return kind;
    }
}
