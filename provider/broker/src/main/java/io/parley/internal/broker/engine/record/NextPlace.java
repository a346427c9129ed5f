package io.parley.internal.broker.engine.record;

import org.jspecify.annotations.Nullable;

/** Where a message is bound that waits outside its group: a timer's for its time, or a routed one for its broker. */
public sealed interface NextPlace permits GroupTimer, Envelope {
    /** The id of the group that it is to join, if any. */
    @Nullable
    String group();
}
