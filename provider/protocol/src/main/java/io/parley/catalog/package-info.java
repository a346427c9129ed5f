/** What is declared for dialogs: services, contracts, message types and priority rules. */
@NullMarked
package io.parley.catalog;

import org.jspecify.annotations.NullMarked;
