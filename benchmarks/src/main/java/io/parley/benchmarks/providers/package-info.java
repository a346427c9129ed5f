/** The brokers under test, and the bare server that is their floor. */
@NullMarked
package io.parley.benchmarks.providers;

import org.jspecify.annotations.NullMarked;
