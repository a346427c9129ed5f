/** The work to measure, through the standard API. */
@NullMarked
package io.parley.benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
