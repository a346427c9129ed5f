/**
 * All of the broker's state and every decision. One thread drives it, and it has no locks, I/O or clock of its own. A
 * request passes through its packages from the top of this list down, and none depends on one above it:
 *
 * <ol>
 *   <li>{@code operations} and {@code intake} take in operators' calls and clients' requests.
 *   <li>{@code forwarding}, {@code upkeep}, {@code delivery}, {@code transactions}, {@code dialogs} and {@code routing}
 *       decide what is to happen.
 *   <li>{@code session} and {@code scheduling} hold what a restart forgets: waiters, offers, locks and the order of work.
 *   <li>{@code state} holds what a restart finds, and changes only by applying a {@code record}.
 * </ol>
 */
@NullMarked
package io.parley.internal.broker.engine;

import org.jspecify.annotations.NullMarked;
