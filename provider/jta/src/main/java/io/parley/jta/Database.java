package io.parley.jta;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.transaction.TransactionIntegration;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** The application's database: what it is, whether it is fit for two-phase commit, and pools of its connections. */
final class Database {
    static final String POSTGRESQL = "PostgreSQL";
    static final String H2 = "H2";

    /** What the transaction log calls it. */
    static final String RESOURCE_NAME = "database";

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final int VALIDATION_SECONDS = 5;

    final XADataSource source;
    final String product;

    /** Connections that the pool is done with, and whose branch has still to commit. */
    final Set<DatabaseConnection> unfinished = ConcurrentHashMap.newKeySet();

    Database(XADataSource source, boolean holdsLog) throws SQLException {
        this.source = source;
        XAConnection physical = source.getXAConnection();
        try (Connection connection = physical.getConnection()) {
            product = connection.getMetaData().getDatabaseProductName();
            if (product.equals(POSTGRESQL)) {
                checkPostgreSql(connection);
            } else if (product.equals(H2) && holdsLog) {
                checkH2(connection);
            }
        } finally {
            physical.close();
        }
    }

    /** Connections are checked as they are lent, so that a restart of the database fails no later transaction. */
    AgroalDataSource pool(int size, TransactionIntegration integration) throws SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        settings.connectionPoolConfiguration()
                .maxSize(size)
                .acquisitionTimeout(LONGEST_WAIT)
                .validateOnBorrow(true)
                .connectionValidator(ConnectionValidator.defaultValidatorWithTimeout(VALIDATION_SECONDS))
                .transactionIntegration(integration)
                .connectionFactoryConfiguration()
                .connectionProviderClass(PoolSource.class);
        PoolSource.NEXT.set(this);
        try {
            return AgroalDataSource.from(settings);
        } finally {
            PoolSource.NEXT.remove();
        }
    }

    static boolean isInDoubt(XAResource resource, Xid xid) throws XAException {
        return Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN))
                .anyMatch(listed -> listed.getFormatId() == xid.getFormatId()
                        && Arrays.equals(listed.getGlobalTransactionId(), xid.getGlobalTransactionId())
                        && Arrays.equals(listed.getBranchQualifier(), xid.getBranchQualifier()));
    }

    private static void checkPostgreSql(Connection connection) throws SQLException {
        if (Sql.text(connection, "SHOW max_prepared_transactions").equals(Optional.of("0"))) {
            throw new SQLException("PostgreSQL has max_prepared_transactions = 0, which turns two-phase commit off."
                    + " Run ALTER SYSTEM SET max_prepared_transactions = 100, and restart PostgreSQL");
        }
    }

    private static void checkH2(Connection connection) throws SQLException {
        String delayed = "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'WRITE_DELAY'"
                + " AND SETTING_VALUE = '0'";
        if (Sql.text(connection, delayed).isEmpty()) {
            throw new SQLException("H2 delays its writes, so a crash would lose the end of the transaction log."
                    + " Add ;WRITE_DELAY=0 to its URL");
        }
    }
}
