/** Passes messages to and from other brokers, exactly once, and brings changed routes into force. */
@NullMarked
package io.parley.internal.broker.engine.forwarding;

import org.jspecify.annotations.NullMarked;
