package io.parley.jta;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/** Short forms of the JDBC calls that this package makes. */
final class Sql {
    private Sql() {}

    interface Column<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface Action {
        void run() throws SQLException;
    }

    static int update(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            return statement.executeUpdate();
        }
    }

    /** Reads the first row, if there is one. */
    static <T> Optional<T> first(Connection connection, String sql, Column<T> column, Object... values)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? Optional.of(column.read(rows)) : Optional.empty();
            }
        }
    }

    static Optional<String> text(Connection connection, String sql, Object... values) throws SQLException {
        return first(connection, sql, row -> row.getString(1), values);
    }

    /** Creates something, and is content if it exists: another program made it, or an administrator had to. */
    static void create(Action creation, Action check) throws SQLException {
        try {
            creation.run();
        } catch (SQLException refusal) {
            try {
                check.run();
            } catch (SQLException missing) {
                refusal.addSuppressed(missing);
                throw refusal;
            }
        }
    }

    private static void bind(PreparedStatement statement, Object[] values) throws SQLException {
        for (int index = 0; index < values.length; index++) {
            statement.setObject(index + 1, values[index]);
        }
    }
}
