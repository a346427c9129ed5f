package io.parley.jms.xa;

import javax.transaction.xa.XAResource;

/**
 * The {@link XAResource} of a Parley session.
 *
 * <p>A transaction manager usually commits the broker before the database. So after a two-phase commit, the branch's
 * groups stay locked until its session's next call, or for 5 seconds. A caller that is told when the whole transaction
 * is complete can do better, with {@link #awaitCompletion}.
 */
public interface ParleyXAResource extends XAResource {

    /**
     * Promises to say when the transaction of the session's current branch is complete. Until then its groups stay
     * locked and the messages that it sent cannot be received, however long the other resources take.
     *
     * @return what to run, on any thread, once the transaction has committed or rolled back
     * @throws IllegalStateException if the session is in no branch, which shows that an enlistment has failed
     */
    Runnable awaitCompletion();

    /** Identifies the broker's data, and stays the same when it restarts. One user's resources with the same are the same. */
    String brokerId();
}
