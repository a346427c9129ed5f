/** The receive, reply, commit loop, and each API that can run it. */
@NullMarked
package io.parley.benchmarks.workloads.loop;

import org.jspecify.annotations.NullMarked;
