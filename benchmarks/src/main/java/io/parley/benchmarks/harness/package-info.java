/** The rows, and the processes and turns in which they are measured. */
@NullMarked
package io.parley.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
