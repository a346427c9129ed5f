package io.parley.examples.bank;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Makes the table when the application is deployed. */
@Singleton
@Startup
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
@SuppressWarnings("NullAway.Init") // The container injects the field.
public class Accounts {
    @Resource(lookup = "java:/jdbc/bank")
    private DataSource database;

    @PostConstruct
    void createTable() {
        try (java.sql.Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table if not exists account (id varchar primary key, balance bigint)");
        } catch (SQLException e) {
            throw new EJBException(e);
        }
    }
}
