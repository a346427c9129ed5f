package io.parley.benchmarks.workloads.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.benchmarks.clients.Client;
import jakarta.jms.XASession;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Makes a transaction manager's calls on an XA session, with no log and no other resource. */
final class TwoPhase implements Transactions {
    private final XAResource resource;
    private final String prefix = UUID.randomUUID() + "/";
    private long count;
    private Xid xid = new Id(prefix);

    private record Id(String text) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return text.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    TwoPhase(Client client) {
        resource = ((XASession) client.session()).getXAResource();
    }

    @Override
    public void begin() throws XAException {
        xid = new Id(prefix + ++count);
        resource.start(xid, XAResource.TMNOFLAGS);
    }

    @Override
    public void commit() throws XAException {
        resource.end(xid, XAResource.TMSUCCESS);
        if (resource.prepare(xid) != XAResource.XA_OK) {
            throw new IllegalStateException("A branch that received and sent voted read-only");
        }
        resource.commit(xid, false);
    }

    @Override
    public void abandon() throws XAException {
        resource.end(xid, XAResource.TMSUCCESS);
        resource.rollback(xid);
    }
}
