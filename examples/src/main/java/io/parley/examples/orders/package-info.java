/** An order whose outcome is handled after the program that placed it has gone. */
@NullMarked
package io.parley.examples.orders;

import org.jspecify.annotations.NullMarked;
