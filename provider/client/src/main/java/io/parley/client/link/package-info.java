/** Finds a broker from a URL, and opens links to it. Internal to Parley. */
@NullMarked
package io.parley.client.link;

import org.jspecify.annotations.NullMarked;
