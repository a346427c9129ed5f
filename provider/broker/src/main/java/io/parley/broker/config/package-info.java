/** Reads parley.toml. */
@NullMarked
package io.parley.broker.config;

import org.jspecify.annotations.NullMarked;
