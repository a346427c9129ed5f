/** A service that asks two others about an employee, and joins their replies. */
@NullMarked
package io.parley.examples.lookup;

import org.jspecify.annotations.NullMarked;
