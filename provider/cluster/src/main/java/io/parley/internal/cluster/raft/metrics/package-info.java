/** What Ratis reports its own metrics to. Parley's metrics do not come from here. */
@NullMarked
package io.parley.internal.cluster.raft.metrics;

import org.jspecify.annotations.NullMarked;
