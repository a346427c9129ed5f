package io.parley.tck.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.XAJMSContext;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** The only branch of a transaction, for a test that is its own transaction manager. */
public record NamedXid(String name) implements Xid {
    /** Does the work in this branch, and prepares it. */
    public NamedXid prepare(XAJMSContext jms, Runnable work) throws XAException {
        XAResource resource = jms.getXAResource();
        resource.start(this, XAResource.TMNOFLAGS);
        work.run();
        resource.end(this, XAResource.TMSUCCESS);
        resource.prepare(this);
        return this;
    }

    /** The names of the branches that recovery finds. */
    public static List<String> recover(XAJMSContext jms) throws XAException {
        return Stream.of(jms.getXAResource().recover(XAResource.TMSTARTRSCAN))
                .map(xid -> new String(xid.getGlobalTransactionId(), UTF_8))
                .toList();
    }

    @Override
    public int getFormatId() {
        return 7;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return name.getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {1};
    }

    /** As a manager whose other resources have committed: it rolls back what the broker still lists after the commit. */
    public static void commitByRecovery(XAJMSContext jms, String name) throws XAException {
        jms.getXAResource().commit(new NamedXid(name), false);
        if (recover(jms).contains(name)) {
            jms.getXAResource().rollback(new NamedXid(name));
        }
    }
}
