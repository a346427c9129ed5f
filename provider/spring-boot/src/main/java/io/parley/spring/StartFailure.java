package io.parley.spring;

import org.jspecify.annotations.Nullable;

/** What keeps the application from starting, and what to do about it. */
final class StartFailure extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    final String description;
    final String action;

    StartFailure(String description, String action) {
        this(description, action, null);
    }

    StartFailure(String description, String action, @Nullable Throwable cause) {
        super(description + System.lineSeparator() + action, cause);
        this.description = description;
        this.action = action;
    }
}
