/** Transactions that span the broker and a database, for programs outside an application server. */
@NullMarked
package io.parley.jta;

import org.jspecify.annotations.NullMarked;
