/** Parley and its peers on the same work, through the standard API. */
@NullMarked
package io.parley.benchmarks;

import org.jspecify.annotations.NullMarked;
