package io.parley.jta;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pooled connection, guarded against the habits of drivers that would split a transaction's outcome. */
final class DatabaseConnection extends Forwarder {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

    private final Database database;
    private final XAConnection physical;
    private final XAResource resource;
    private final XAResource guarded = new Resource().as(XAResource.class);
    private volatile @Nullable Connection handle;

    /** A branch whose commit has been decided, and has failed. */
    private volatile @Nullable Xid owed;

    DatabaseConnection(Database database) throws SQLException {
        this.database = database;
        this.physical = database.source.getXAConnection();
        this.resource = physical.getXAResource();
    }

    @Override
    @Nullable
    Object handle(Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("getXAResource")) {
            return guarded;
        }
        if (method.getName().equals("close") && owed != null) {
            // H2 rolls a prepared branch back when its connection is closed.
            database.unfinished.add(this);
            return null;
        }
        Object result = forward(physical, method, arguments);
        if (result instanceof Connection connection) {
            handle = connection;
        }
        return result;
    }

    /** Tries the commit again, and closes the connection unless that is alive and still has the branch. */
    void finish() {
        Xid xid = requireNonNull(owed);
        try {
            if (Database.isInDoubt(resource, xid)) {
                try {
                    resource.commit(xid, false);
                } catch (XAException e) {
                    LOG.warn("The database still cannot commit a prepared branch: {}", e.toString());
                    return;
                }
            }
        } catch (XAException e) {
            LOG.debug("A prepared branch has lost its connection, and is left to recovery", e);
        }
        database.unfinished.remove(this);
        try {
            physical.close();
        } catch (SQLException e) {
            LOG.debug("A database connection did not close cleanly", e);
        }
    }

    /** After a failed statement, PostgreSQL answers a prepare or a commit by rolling back, and reports success. */
    private void checkNotAborted(Xid xid) throws XAException {
        if (database.product.equals(Database.POSTGRESQL)) {
            try {
                Optional<String> unused = Sql.text(requireNonNull(handle), "SELECT 1");
            } catch (SQLException e) {
                // The pool closes a connection whose resource has thrown, which ends its transaction.
                throw failure(XAException.XA_RBROLLBACK, "The database has rolled back " + xid, e);
            }
        }
    }

    /**
     * Drivers report a shutdown or a broken connection as XAER_RMERR, which means "rolled back" and would need an
     * operator. It is believed only if the database is there to confirm that the branch has gone.
     */
    private void commitPrepared(Xid xid) throws XAException {
        try {
            resource.commit(xid, false);
        } catch (XAException e) {
            boolean passing = e.errorCode == XAException.XAER_RMFAIL
                    || e.errorCode == XAException.XA_RETRY
                    || (e.errorCode == XAException.XAER_RMERR && mayBeInDoubt(xid));
            if (!passing) {
                throw e;
            }
            owed = xid;
            throw failure(XAException.XAER_RMFAIL, "The database's commit is left to recovery", e);
        }
    }

    private boolean mayBeInDoubt(Xid xid) {
        try {
            return Database.isInDoubt(resource, xid);
        } catch (XAException unreachable) {
            return true;
        }
    }

    private static XAException failure(int code, String message, Exception cause) {
        XAException failure = new XAException(message);
        failure.errorCode = code;
        failure.initCause(cause);
        return failure;
    }

    private final class Resource extends Forwarder {
        @Override
        @Nullable
        Object handle(Method method, Object[] arguments) throws Throwable {
            boolean commit = method.getName().equals("commit");
            if (commit && arguments[1].equals(false)) {
                commitPrepared((Xid) arguments[0]);
                return null;
            }
            if (commit || method.getName().equals("prepare")) {
                checkNotAborted((Xid) arguments[0]);
            }
            return forward(resource, method, arguments);
        }
    }
}
