/** Parley as a Jakarta Messaging provider. Start from {@link io.parley.jms.ParleyConnectionFactory}. */
@NullMarked
package io.parley.jms;

import org.jspecify.annotations.NullMarked;
