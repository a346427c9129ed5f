package io.parley.jta;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.exceptions.FatalError;
import com.arjuna.ats.arjuna.exceptions.ObjectStoreException;
import com.arjuna.ats.arjuna.objectstore.ObjectStoreAPI;
import com.arjuna.ats.arjuna.objectstore.StateStatus;
import com.arjuna.ats.arjuna.state.OutputObjectState;
import com.arjuna.ats.internal.arjuna.objectstore.jdbc.JDBCStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A log in a table of its own, in the application's database. */
final class DatabaseLog implements TransactionLog {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private final DataSource pool;
    private final Lease lease;
    private final ObjectStoreAPI store;
    private volatile boolean closed;

    /** The pool must not enlist its connections. */
    DatabaseLog(DataSource pool, String name) throws SQLException, ObjectStoreException, InterruptedException {
        this.pool = pool;
        this.lease = new Lease(pool, name);
        ObjectStoreEnvironmentBean settings = new ObjectStoreEnvironmentBean();
        settings.setJdbcDataSource(pool);
        settings.setTablePrefix("parley_" + lease.nodeId + "_");
        try {
            this.store = new Store(settings);
        } catch (ObjectStoreException e) {
            lease.close();
            throw e;
        }
    }

    @Override
    public String nodeId() {
        return lease.nodeId;
    }

    @Override
    public ObjectStoreAPI store() {
        return store;
    }

    @Override
    public boolean isOurs() {
        return lease.isOurs();
    }

    @Override
    public void close() {
        closed = true;
        lease.close();
    }

    /**
     * Narayana's own write reports success even if the database fails to commit it. This one returns only when it
     * knows, and writes nothing once another program has the log.
     */
    private final class Store extends JDBCStore {
        Store(ObjectStoreEnvironmentBean settings) throws ObjectStoreException {
            super(settings);
        }

        @Override
        public boolean write_committed(Uid id, String type, OutputObjectState state) {
            boolean mayBeWritten = false;
            while (!closed) {
                try (Connection connection = pool.getConnection()) {
                    boolean first = !mayBeWritten;
                    mayBeWritten = true;
                    if (write(
                            connection,
                            id.stringForm(),
                            type.substring(type.startsWith("/") ? 1 : 0),
                            state.buffer())) {
                        return true;
                    }
                    mayBeWritten = !first;
                    break;
                } catch (SQLException e) {
                    LOG.warn("The transaction log cannot be written: {}", e.toString());
                    if (!mayBeWritten) {
                        break;
                    }
                    LockSupport.parkNanos(RETRY_PAUSE.toNanos());
                }
            }
            if (mayBeWritten) {
                // Narayana answers anything milder with a rollback, which the log might contradict.
                throw new FatalError("The outcome of the transaction " + id + " is left to the log's next owner");
            }
            return false;
        }

        private boolean write(Connection connection, String id, String type, byte[] state) throws SQLException {
            String update = "UPDATE " + tableName + " SET ObjectState = ? WHERE UidString = ? AND TypeName = ?"
                    + " AND StateType = ? AND EXISTS (SELECT 1" + Lease.WHILE_OURS + ")";
            String insert = "INSERT INTO " + tableName + " (ObjectState, UidString, TypeName, StateType, Hidden)"
                    + " SELECT ?, ?, ?, ?, 0" + Lease.WHILE_OURS;
            Object[] values = {state, id, type, StateStatus.OS_COMMITTED, lease.owner};
            return Sql.update(connection, update, values) > 0 || Sql.update(connection, insert, values) > 0;
        }
    }
}
