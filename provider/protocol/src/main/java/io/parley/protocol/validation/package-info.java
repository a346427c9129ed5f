/** Checks a body against its message type. Internal to Parley. */
@NullMarked
package io.parley.protocol.validation;

import org.jspecify.annotations.NullMarked;
