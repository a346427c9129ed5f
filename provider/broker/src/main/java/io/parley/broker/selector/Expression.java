package io.parley.broker.selector;

import io.parley.protocol.message.Headers;
import org.jspecify.annotations.Nullable;

/** A part of a selector, ready to run. */
@FunctionalInterface
interface Expression {
    /** The value for this message, or null if it is unknown. */
    @Nullable
    Object evaluate(Headers headers);
}
