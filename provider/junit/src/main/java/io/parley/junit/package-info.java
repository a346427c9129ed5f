/** A broker for JUnit Jupiter tests. */
@NullMarked
package io.parley.junit;

import org.jspecify.annotations.NullMarked;
