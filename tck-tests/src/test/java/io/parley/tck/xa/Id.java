package io.parley.tck.xa;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import javax.transaction.xa.Xid;

/** An Xid as a transaction manager would make it. */
record Id(String transaction, int branch) implements Xid {
    static Id fresh() {
        return new Id(UUID.randomUUID().toString(), 1);
    }

    static Id of(Xid xid) {
        return new Id(new String(xid.getGlobalTransactionId(), UTF_8), xid.getBranchQualifier()[0]);
    }

    Id sibling() {
        return new Id(transaction, branch + 1);
    }

    @Override
    public int getFormatId() {
        return 7;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return transaction.getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {(byte) branch};
    }
}
