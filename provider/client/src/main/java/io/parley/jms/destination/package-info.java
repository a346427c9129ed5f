/** Queues and topics. */
@NullMarked
package io.parley.jms.destination;

import org.jspecify.annotations.NullMarked;
