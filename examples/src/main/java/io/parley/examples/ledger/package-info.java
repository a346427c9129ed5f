/** An account ledger that survives being killed. Start with {@link io.parley.examples.ledger.Ledger}. */
@NullMarked
package io.parley.examples.ledger;

import org.jspecify.annotations.NullMarked;
