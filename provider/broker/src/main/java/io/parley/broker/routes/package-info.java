/** What an operator sees of routes, and of the other brokers that they lead to. */
@NullMarked
package io.parley.broker.routes;

import org.jspecify.annotations.NullMarked;
