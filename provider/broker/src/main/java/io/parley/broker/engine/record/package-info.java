/** The journal's records: the only way that durable state changes. */
@NullMarked
package io.parley.broker.engine.record;

import org.jspecify.annotations.NullMarked;
