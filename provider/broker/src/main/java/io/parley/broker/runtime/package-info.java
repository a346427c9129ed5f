/** The threads that drive the engine and the disk. */
@NullMarked
package io.parley.broker.runtime;

import org.jspecify.annotations.NullMarked;
