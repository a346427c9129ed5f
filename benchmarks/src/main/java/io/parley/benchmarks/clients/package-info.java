/** What workloads share: sessions, numbered messages, and the checks of what arrives. */
@NullMarked
package io.parley.benchmarks.clients;

import org.jspecify.annotations.NullMarked;
