package io.parley.jta;

import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import io.parley.jms.xa.ParleyXAResource;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnectionFactory;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import javax.sql.XADataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.XAResourceWrapper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Recovery's own connection to the broker or to the database. It is opened again after any failure. */
final class RecoverySource extends Forwarder implements XAResourceRecoveryHelper {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

    private record Opened(String name, XAResource resource, AutoCloseable connection) {}

    private final String description;
    private final Callable<Opened> connector;
    private final XAResource named = as(XAResourceWrapper.class);
    private volatile @Nullable Opened opened;
    private volatile String name = "";
    private volatile boolean closed;

    private RecoverySource(String description, Callable<Opened> connector) {
        this.description = description;
        this.connector = connector;
    }

    static RecoverySource of(XAConnectionFactory broker) {
        return new RecoverySource("the broker", () -> {
            jakarta.jms.XAConnection connection = broker.createXAConnection();
            try {
                ParleyXAResource resource =
                        (ParleyXAResource) connection.createXASession().getXAResource();
                return new Opened(Narayana.nameOf(resource), resource, connection);
            } catch (JMSException | RuntimeException e) {
                connection.close();
                throw e;
            }
        });
    }

    static RecoverySource of(XADataSource database) {
        return new RecoverySource("the database", () -> {
            javax.sql.XAConnection connection = database.getXAConnection();
            return new Opened(Database.RESOURCE_NAME, connection.getXAResource(), connection::close);
        });
    }

    @Override
    public boolean initialise(String unused) {
        return true;
    }

    @Override
    public XAResource[] getXAResources() {
        try {
            if (opened == null && !closed) {
                Opened fresh = connector.call();
                name = fresh.name();
                opened = fresh;
            }
            if (closed) {
                disconnect();
            }
            return new XAResource[] {named};
        } catch (Exception e) {
            LOG.warn("Recovery cannot reach {}: {}", description, e.toString());
            return new XAResource[0];
        }
    }

    @Override
    @Nullable
    Object handle(Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == XAResourceWrapper.class) {
            return method.getName().equals("getJndiName") ? name : null;
        }
        if (method.getName().equals("isSameRM")) {
            return arguments[0] instanceof XAResourceWrapper other && name.equals(other.getJndiName());
        }
        Opened current = opened;
        if (current == null) {
            throw new XAException(XAException.XAER_RMFAIL);
        }
        try {
            // Most that looked like orphans were running, and have finished. H2 also needs a scan before each rollback.
            if (method.getName().equals("rollback") && !Database.isInDoubt(current.resource(), (Xid) arguments[0])) {
                return null;
            }
            return forward(current.resource(), method, arguments);
        } catch (XAException e) {
            disconnect();
            // The next scan shows whether the branch is still there. XAER_RMERR would end the attempts for good.
            if (e.errorCode == XAException.XAER_RMERR) {
                e.errorCode = XAException.XAER_RMFAIL;
            }
            throw e;
        }
    }

    void close() {
        closed = true;
        disconnect();
    }

    private void disconnect() {
        Opened current = opened;
        opened = null;
        try {
            if (current != null) {
                current.connection().close();
            }
        } catch (Exception e) {
            LOG.debug("Recovery's connection to {} did not close cleanly", description, e);
        }
    }

    @Override
    public String toString() {
        return description;
    }
}
