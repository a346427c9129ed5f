package io.parley.jta;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.transaction.TransactionIntegration;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.XAConnection;
import javax.sql.XADataSource;

/** One of the application's databases: what it is, and pools of its connections. */
final class Database {
    /** How long the log and recovery wait for a database that has stopped answering. */
    static final Duration NETWORK_TIMEOUT = Duration.ofSeconds(20);

    static final int VALIDATION_SECONDS = 5;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    final XADataSource source;
    final String product;
    final Dialect dialect;

    /** What the transaction log calls it. */
    final String resourceName;

    /** Connections that the pool is done with, and whose branch has still to commit. */
    final Set<DatabaseConnection> unfinished = ConcurrentHashMap.newKeySet();

    /** Throws if the database is not fit for two-phase commit. */
    Database(XADataSource source) throws SQLException {
        this.source = source;
        XAConnection physical = source.getXAConnection();
        try (Connection connection = physical.getConnection()) {
            connection.setAutoCommit(true);
            product = connection.getMetaData().getDatabaseProductName();
            dialect = Dialect.of(product);
            dialect.check(connection);
            dialect.createIdentity(connection);
            resourceName = resourceNameOf(connection);
        } finally {
            physical.close();
        }
    }

    /** The name of whichever database the connection leads to. */
    String resourceNameOf(Connection connection) throws SQLException {
        return "database " + dialect.identity(connection);
    }

    AgroalDataSource transactionPool(int size, TransactionIntegration integration) throws SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        settings.connectionPoolConfiguration().transactionIntegration(integration);
        return pool(size, settings);
    }

    /** Its connections join no transaction. */
    AgroalDataSource logPool(int size) throws SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        settings.connectionPoolConfiguration()
                .connectionFactoryConfiguration()
                .initialSql(dialect.logSetUp())
                .networkTimeout(NETWORK_TIMEOUT);
        return pool(size, settings);
    }

    /** Connections are checked as they are lent, so that a restart of the database fails no later transaction. */
    private AgroalDataSource pool(int size, AgroalDataSourceConfigurationSupplier settings) throws SQLException {
        settings.connectionPoolConfiguration()
                .maxSize(size)
                .acquisitionTimeout(LONGEST_WAIT)
                .validateOnBorrow(true)
                .connectionValidator(ConnectionValidator.defaultValidatorWithTimeout(VALIDATION_SECONDS))
                .connectionFactoryConfiguration()
                .connectionProviderClass(PoolSource.class);
        PoolSource.NEXT.set(this);
        try {
            return AgroalDataSource.from(settings);
        } finally {
            PoolSource.NEXT.remove();
        }
    }
}
