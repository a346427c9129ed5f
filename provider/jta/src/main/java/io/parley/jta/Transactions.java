package io.parley.jta;

import static java.util.Objects.requireNonNull;

import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import io.agroal.api.transaction.TransactionIntegration;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transaction manager for one broker and one database, with recovery already running. It is Narayana, set up to
 * listen on no socket. A JVM has one at a time.
 *
 * <pre>{@code
 * Transactions transactions = Transactions.of(factory, xaDataSource).logIn(Path.of("transactions")).start();
 * transactions.manager().begin();
 * try (JMSContext jms = transactions.connectionFactory().createContext();
 *         Connection sql = transactions.dataSource().getConnection()) {
 *     // receive, update, send
 * }
 * transactions.manager().commit();
 * }</pre>
 */
public final class Transactions implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

    final XAConnectionFactory broker;
    final Database database;
    final int timeoutSeconds;
    private final Deque<AutoCloseable> parts;
    private final JTAEnvironmentBean jta;
    private final String nodeId;
    private final DataSource dataSource;
    private final ConnectionFactory connectionFactory;

    private Transactions(Builder settings, Deque<AutoCloseable> parts) throws Exception {
        this.parts = parts;
        broker = settings.broker;
        timeoutSeconds = settings.timeoutSeconds;
        jta = jtaPropertyManager.getJTAEnvironmentBean();
        // Reports a wrong address or password now, and not in the log of recovery.
        broker.createXAConnection().close();
        database = new Database(settings.database, settings.directory == null);
        TransactionLog log = keep(
                settings.directory != null
                        ? new DirectoryLog(settings.directory)
                        : new DatabaseLog(
                                keep(database.pool(settings.poolSize, TransactionIntegration.none())),
                                requireNonNull(settings.name)));
        nodeId = log.nodeId();
        Narayana.use(log, timeoutSeconds);
        TransactionManager manager = jta.getTransactionManager();
        TransactionSynchronizationRegistry registry = jta.getTransactionSynchronizationRegistry();
        dataSource = keep(database.pool(
                settings.poolSize, new NarayanaTransactionIntegration(manager, registry, Database.RESOURCE_NAME)));
        connectionFactory = keep(new EnlistingConnectionFactory(broker, manager, registry, settings.commitLoneSends));
        keep(new Recovery(broker, database, log));
    }

    /** Prepares a transaction manager. The factory is Parley's own, and the data source is the driver's, with no pool. */
    public static Builder of(XAConnectionFactory broker, XADataSource database) {
        return new Builder(broker, database);
    }

    /** Begins and ends the calling thread's transaction. */
    public TransactionManager manager() {
        return jta.getTransactionManager();
    }

    /** The same transactions, for a framework that asks for this interface. */
    public UserTransaction userTransaction() {
        return jta.getUserTransaction();
    }

    /** The manager's synchronization registry. */
    public TransactionSynchronizationRegistry registry() {
        return jta.getTransactionSynchronizationRegistry();
    }

    /** Sessions that join the thread's transaction: see {@link EnlistingConnectionFactory}. */
    public ConnectionFactory connectionFactory() {
        return connectionFactory;
    }

    /** Pooled connections. One that is taken in a transaction is part of it, and any other commits by itself. */
    public DataSource dataSource() {
        return dataSource;
    }

    /** What marks this log's branches at the broker and in the database. It is made with the log, and stays with it. */
    public String nodeId() {
        return nodeId;
    }

    /** Stops recovery, closes the pool and gives up the log. Close processors and listeners first. */
    @Override
    public synchronized void close() {
        closeAll(parts);
    }

    private <T extends AutoCloseable> T keep(T part) {
        parts.push(part);
        return part;
    }

    private static void closeAll(Deque<AutoCloseable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("The transaction manager did not close cleanly", e);
            }
        }
    }

    /** The settings of a transaction manager that has not started. It needs a place for its log. */
    public static final class Builder {
        private final XAConnectionFactory broker;
        private final XADataSource database;
        private @Nullable Path directory;
        private @Nullable String name;
        private int poolSize = 20;
        private int timeoutSeconds = 60;
        private boolean commitLoneSends;

        private Builder(XAConnectionFactory broker, XADataSource database) {
            this.broker = requireNonNull(broker, "broker");
            this.database = requireNonNull(database, "database");
        }

        /** Keeps the log in a directory, which must outlast the program. A second program on it is refused. */
        public Builder logIn(Path logDirectory) {
            directory = requireNonNull(logDirectory, "directory");
            name = null;
            return this;
        }

        /**
         * Keeps the log in the database, under a name that this program has again after a restart, such as {@code
         * "billing-0"}. A second program with that name is refused. After a crash, the start takes 6 seconds longer.
         */
        public Builder logInDatabase(String programName) {
            if (programName.isBlank() || programName.length() > 255) {
                throw new IllegalArgumentException("The log's name must be 1 to 255 characters, and not blank");
            }
            name = programName;
            directory = null;
            return this;
        }

        /** Sets the most database connections that transactions use at once. The default is 20. */
        public Builder poolSize(int connections) {
            if (connections < 1) {
                throw new IllegalArgumentException("poolSize must be at least 1, but is " + connections);
            }
            poolSize = connections;
            return this;
        }

        /** Sets how long a transaction may run before it is rolled back, in whole seconds. The default is 60. */
        public Builder timeout(Duration timeout) {
            if (timeout.toSeconds() < 1 || timeout.toDays() > 365) {
                throw new IllegalArgumentException("timeout must be from 1 second to 365 days, but is " + timeout);
            }
            timeoutSeconds = (int) timeout.toSeconds();
            return this;
        }

        /**
         * Lets a {@link jakarta.jms.Session} that was not asked to be transacted send while its thread has no
         * transaction. Each such send commits by itself. Receives still need a transaction.
         */
        public Builder commitLoneSends() {
            commitLoneSends = true;
            return this;
        }

        /**
         * Connects, takes the log, and starts recovery.
         *
         * @throws IllegalStateException if the broker, the database or the log cannot be used; the message says why
         */
        public Transactions start() {
            if (directory == null && name == null) {
                throw new IllegalStateException("Transactions need a log: call logIn or logInDatabase before start");
            }
            Narayana.reserve();
            Deque<AutoCloseable> parts = new ArrayDeque<>();
            parts.push(Narayana::release);
            try {
                return new Transactions(this, parts);
            } catch (Exception e) {
                closeAll(parts);
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                String cause = e instanceof java.nio.file.FileSystemException ? e.toString() : e.getMessage();
                throw new IllegalStateException("Transactions cannot start: " + cause, e);
            }
        }
    }
}
