/** The command line of parley.jar. */
@NullMarked
package io.parley.server;

import org.jspecify.annotations.NullMarked;
