package io.parley.jta;

import com.arjuna.ats.arjuna.objectstore.ObjectStoreAPI;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Where commit decisions are kept, with the node id that marks their branches. One program at a time has it. */
interface TransactionLog extends AutoCloseable {

    String nodeId();

    ObjectStoreAPI store();

    /** Whether it is certain that no other program has taken the log over. */
    boolean isOurs();

    @Override
    void close();

    /** Narayana allows 28 bytes. These 24 are also fit for the name of a table. */
    static String newNodeId() {
        byte[] bytes = new byte[12];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
