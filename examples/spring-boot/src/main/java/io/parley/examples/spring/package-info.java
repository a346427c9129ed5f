/** A Spring Boot application on the starter, with XA. */
@NullMarked
package io.parley.examples.spring;

import org.jspecify.annotations.NullMarked;
