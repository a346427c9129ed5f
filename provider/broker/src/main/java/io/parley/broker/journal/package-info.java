/** The write-ahead log, as the engine sees it. */
@NullMarked
package io.parley.broker.journal;

import org.jspecify.annotations.NullMarked;
