package io.parley.ra;

import io.parley.jms.xa.ParleyXAResource;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An XA resource of the pool, or of recovery. It keeps a transaction's groups locked until every resource has committed. */
final class Enlistment implements ParleyXAResource {
    private static final Logger LOG = LoggerFactory.getLogger(Enlistment.class);

    private final ParleyXAResource resource;
    private final TransactionSynchronizationRegistry transactions;
    private volatile boolean active;

    Enlistment(ParleyXAResource resource, TransactionSynchronizationRegistry transactions) {
        this.resource = resource;
        this.transactions = transactions;
    }

    boolean isActive() {
        return active;
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        resource.start(xid, flags);
        active = true;
        Completion completion = new Completion();
        try {
            transactions.registerInterposedSynchronization(completion);
            completion.release = resource.awaitCompletion();
        } catch (IllegalStateException e) {
            LOG.debug("The transaction is already ending, so the broker will free its groups by itself", e);
        }
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        active = false;
        resource.end(xid, flags);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return resource.prepare(xid);
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
            resource.commit(xid, onePhase);
        } finally {
            ThreadState.clear();
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        try {
            resource.rollback(xid);
        } finally {
            ThreadState.clear();
        }
    }

    @Override
    public void forget(Xid xid) throws XAException {
        try {
            resource.forget(xid);
        } finally {
            ThreadState.clear();
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        try {
            return resource.recover(flags);
        } finally {
            ThreadState.clear();
        }
    }

    @Override
    public boolean isSameRM(XAResource other) throws XAException {
        return resource.isSameRM(other);
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return resource.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return resource.setTransactionTimeout(seconds);
    }

    @Override
    public Runnable awaitCompletion() {
        return resource.awaitCompletion();
    }

    @Override
    public String brokerId() {
        return resource.brokerId();
    }

    private static final class Completion implements Synchronization {
        volatile Runnable release = () -> {};

        @Override
        public void beforeCompletion() {}

        @Override
        public void afterCompletion(int status) {
            release.run();
            ThreadState.clear();
        }
    }
}
