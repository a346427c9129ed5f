package io.parley.jta;

import io.parley.protocol.Text;
import java.util.regex.Pattern;

/**
 * The SQL of a {@link JdbcStateStore}. Every statement but {@code create} ends with two parameters, the queue's name and
 * the group's id, which together must be the table's primary key and be compared exactly.
 *
 * @param create makes the table; it may fail if the table is there
 * @param select reads the state, which may be null, without a lock
 * @param lock reads the state and locks its row, waiting for any transaction that has changed it
 * @param insert adds a row with a null state; it waits for any transaction that is adding the same, and then should do
 *     nothing (if it fails instead, the turn is tried again)
 * @param update sets the state, which is its first parameter
 * @param delete removes the row
 */
public record StateStatements(String create, String select, String lock, String insert, String update, String delete) {
    private static final Pattern TABLE = Pattern.compile("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)?");
    private static final String KEY = " WHERE queue_name = ? AND group_id = ?";

    /** For PostgreSQL, on a table of that name. */
    public static StateStatements postgreSql(String table) {
        return on(
                table,
                "BYTEA",
                "INSERT INTO " + table + " (queue_name, group_id) VALUES (?, ?) ON CONFLICT DO NOTHING");
    }

    /** For H2, on a table of that name. */
    public static StateStatements h2(String table) {
        return on(
                table,
                "VARBINARY",
                "MERGE INTO " + table + " (queue_name, group_id) KEY (queue_name, group_id) VALUES (?, ?)");
    }

    private static StateStatements on(String table, String bytes, String insert) {
        if (!TABLE.matcher(table).matches()) {
            throw new IllegalArgumentException(
                    "A table's name is letters, digits and underscores, after an optional schema, but is "
                            + Text.quote(table));
        }
        String select = "SELECT state FROM " + table + KEY;
        return new StateStatements(
                "CREATE TABLE IF NOT EXISTS " + table
                        + " (queue_name VARCHAR NOT NULL, group_id VARCHAR NOT NULL, state " + bytes
                        + ", PRIMARY KEY (queue_name, group_id))",
                select,
                select + " FOR UPDATE",
                insert,
                "UPDATE " + table + " SET state = ?" + KEY,
                "DELETE FROM " + table + KEY);
    }
}
