/** Decides by the routes which broker a message, a dialog or a group belongs to. */
@NullMarked
package io.parley.internal.broker.engine.routing;

import org.jspecify.annotations.NullMarked;
