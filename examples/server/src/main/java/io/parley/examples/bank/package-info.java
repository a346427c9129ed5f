/** An application for WildFly: a servlet asks a message-driven bean, over a dialog, to make a deposit. */
@NullMarked
package io.parley.examples.bank;

import org.jspecify.annotations.NullMarked;
