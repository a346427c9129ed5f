/** The resource adapter. An application server makes these objects, and applications see only JMS. */
@NullMarked
package io.parley.ra;

import org.jspecify.annotations.NullMarked;
