/** The conversation loop, written by hand. */
@NullMarked
package io.parley.examples.loop;

import org.jspecify.annotations.NullMarked;
