/** Users, their passwords and their rights. */
@NullMarked
package io.parley.broker.security;

import org.jspecify.annotations.NullMarked;
