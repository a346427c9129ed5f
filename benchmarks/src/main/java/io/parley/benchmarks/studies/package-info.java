/** Measurements that are not a rate against the peers, a subcommand each. */
@NullMarked
package io.parley.benchmarks.studies;

import org.jspecify.annotations.NullMarked;
