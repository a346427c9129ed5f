/** The one failure that JMS has no name for. */
@NullMarked
package io.parley.jms.failure;

import org.jspecify.annotations.NullMarked;
