package io.parley.tck.servers.app;

import jakarta.transaction.TransactionManager;
import javax.naming.InitialContext;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.FirstResource;

/** Ends WildFly's process when every resource has prepared and none has committed. */
final class Halt implements XAResource, FirstResource {
    @SuppressWarnings("BanJNDI") // The name is a constant.
    static void beforeTheFirstCommit() throws Exception {
        InitialContext.<TransactionManager>doLookup("java:/TransactionManager")
                .getTransaction()
                .enlistResource(new Halt());
    }

    @Override
    public void commit(Xid xid, boolean onePhase) {
        Runtime.getRuntime().halt(137);
    }

    @Override
    public int prepare(Xid xid) {
        return XA_OK;
    }

    @Override
    public void start(Xid xid, int flags) {}

    @Override
    public void end(Xid xid, int flags) {}

    @Override
    public void rollback(Xid xid) {}

    @Override
    public void forget(Xid xid) {}

    @Override
    public Xid[] recover(int flags) {
        return new Xid[0];
    }

    @Override
    public boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }
}
