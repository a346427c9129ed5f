/** The Spring Boot starter. Applications use {@link io.parley.spring.ConversationHandler}, and properties. */
@NullMarked
package io.parley.spring;

import org.jspecify.annotations.NullMarked;
