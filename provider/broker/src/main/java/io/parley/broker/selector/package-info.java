/** Message selectors: conditions on the headers and properties of a message. */
@NullMarked
package io.parley.broker.selector;

import org.jspecify.annotations.NullMarked;
