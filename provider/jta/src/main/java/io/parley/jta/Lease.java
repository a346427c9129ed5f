package io.parley.jta;

import io.parley.protocol.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One program's claim on a name in the table {@code parley_nodes}, whose row holds the node id. The owner keeps raising
 * a counter, and a newcomer takes over only if that stands still, so no clocks are compared.
 */
final class Lease implements AutoCloseable {
    /** Selects the row only while it is ours. Its parameter is {@link #owner}. */
    static final String WHILE_OURS = " FROM parley_nodes WHERE holder = ?";

    private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);
    private static final String NOBODY = "nobody";
    private static final long BEAT_MILLIS = 1000;
    private static final long SILENCE_MILLIS = 6000;
    private static final long LOOK_MILLIS = 200;

    final String owner = UUID.randomUUID().toString();
    final String nodeId;
    private final DataSource pool;
    private final String name;
    private final Repeater heart;

    private record Row(String nodeId, String holder, int beat) {}

    Lease(DataSource pool, String name) throws SQLException, InterruptedException {
        this.pool = pool;
        this.name = name;
        try (Connection connection = pool.getConnection()) {
            Sql.create(
                    () -> Sql.update(
                            connection,
                            "CREATE TABLE parley_nodes (name VARCHAR(255) NOT NULL PRIMARY KEY,"
                                    + " node_id VARCHAR(28) NOT NULL, holder VARCHAR(36) NOT NULL, beat INTEGER NOT NULL)"),
                    () -> Sql.text(connection, "SELECT name FROM parley_nodes"));
            Sql.create(
                    () -> Sql.update(
                            connection,
                            "INSERT INTO parley_nodes VALUES (?, ?, ?, 0)",
                            name,
                            TransactionLog.newNodeId(),
                            NOBODY),
                    () -> read(connection));
            nodeId = claim(connection);
        }
        heart = new Repeater("parley-lease", BEAT_MILLIS, this::beat);
    }

    boolean isOurs() {
        try (Connection connection = pool.getConnection()) {
            return Sql.text(connection, "SELECT name" + WHILE_OURS, owner).isPresent();
        } catch (SQLException unknown) {
            return false;
        }
    }

    @Override
    public void close() {
        heart.close();
        try (Connection connection = pool.getConnection()) {
            Sql.update(connection, "UPDATE parley_nodes SET holder = ? WHERE holder = ?", NOBODY, owner);
        } catch (SQLException e) {
            LOG.debug("The transaction log was not given up, so the next start waits for it", e);
        }
    }

    private String claim(Connection connection) throws SQLException, InterruptedException {
        Row first = read(connection);
        Row row = first;
        for (long waited = 0;
                waited < SILENCE_MILLIS && row.equals(first) && !row.holder().equals(NOBODY);
                waited += LOOK_MILLIS) {
            Thread.sleep(LOOK_MILLIS);
            row = read(connection);
        }
        String take = "UPDATE parley_nodes SET holder = ? WHERE name = ? AND holder = ? AND beat = ?";
        boolean free = row.equals(first) || row.holder().equals(NOBODY);
        if (!free || Sql.update(connection, take, owner, name, row.holder(), row.beat()) == 0) {
            throw new SQLException("Another program is using the transaction log " + Text.quote(name)
                    + ". Give each program a name of its own");
        }
        return row.nodeId();
    }

    private Row read(Connection connection) throws SQLException {
        return Sql.first(
                        connection,
                        "SELECT node_id, holder, beat FROM parley_nodes WHERE name = ?",
                        row -> new Row(row.getString(1), row.getString(2), row.getInt(3)),
                        name)
                .orElseThrow(() -> new SQLException("parley_nodes has no row for " + Text.quote(name)));
    }

    private void beat() {
        try (Connection connection = pool.getConnection()) {
            if (Sql.update(connection, "UPDATE parley_nodes SET beat = beat + 1 WHERE holder = ?", owner) == 0) {
                LOG.error(
                        "Another program has taken over the transaction log {}, so this one cannot commit",
                        Text.quote(name));
            }
        } catch (SQLException e) {
            LOG.debug("The transaction log cannot be reached", e);
        }
    }
}
