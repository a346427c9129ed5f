package io.parley.jms.xa;

import javax.transaction.xa.XAResource;

/**
 * The {@link XAResource} of a Parley session.
 *
 * <p>A transaction manager usually commits the broker before the database. So after a two-phase commit, the branch's
 * groups stay locked until its session's next call, or for 5 seconds. A caller that is told when the whole transaction
 * is complete can do better, with {@link #awaitCompletion}.
 *
 * <p>If the program or the broker dies meanwhile, the groups stay locked, and {@link #recover} keeps listing the committed
 * branch. A further commit of it succeeds and changes nothing. A rollback frees its groups and undoes nothing: that is
 * what a manager's recovery does once its log no longer has the transaction.
 */
public interface ParleyXAResource extends XAResource {

    /**
     * Promises to say when the transaction of the session's current branch is complete. Until then its groups stay
     * locked and the messages that it sent cannot be received, however long the other resources take.
     *
     * @return what to run, on any thread, once every resource has committed or rolled back. If one of them is left to
     *     recovery, do not run it: recovery then frees the groups.
     * @throws IllegalStateException if the session is in no branch, which shows that an enlistment has failed
     */
    Runnable awaitCompletion();

    /** Identifies the broker's data, and stays the same when it restarts. */
    String brokerId();

    /**
     * Identifies the broker together with the login. The broker shows each user only that user's branches, so each pair
     * is a resource manager of its own, which recovery must ask. With no login, this is the broker's id.
     */
    default String resourceManagerId() {
        return brokerId();
    }
}
