/** Starts a broker inside this JVM. */
@NullMarked
package io.parley.broker;

import org.jspecify.annotations.NullMarked;
