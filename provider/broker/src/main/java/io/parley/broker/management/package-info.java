/** What an operator sets and sees. */
@NullMarked
package io.parley.broker.management;

import org.jspecify.annotations.NullMarked;
