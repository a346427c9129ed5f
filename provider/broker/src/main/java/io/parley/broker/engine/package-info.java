/** All broker state and every decision. One thread drives it; it has no locks, I/O or clock of its own. */
@NullMarked
package io.parley.broker.engine;

import org.jspecify.annotations.NullMarked;
