/** What Parley's {@link javax.transaction.xa.XAResource} offers beyond the standard. */
@NullMarked
package io.parley.jms.xa;

import org.jspecify.annotations.NullMarked;
