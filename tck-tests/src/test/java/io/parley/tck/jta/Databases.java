package io.parley.tck.jta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.postgresql.xa.PGXADataSource;

/** Reaches a database directly, with none of the code under test. */
final class Databases {
    private Databases() {}

    static String h2(Path directory) {
        return "jdbc:h2:" + directory.resolve("h2") + ";WRITE_DELAY=0";
    }

    static XADataSource xa(String url) {
        if (url.startsWith("jdbc:h2:")) {
            JdbcDataSource source = new JdbcDataSource();
            source.setURL(url);
            return source;
        }
        PGXADataSource source = new PGXADataSource();
        source.setUrl(url);
        return source;
    }

    /** Runs a statement, and returns the first column of its rows. */
    static List<String> run(String url, String sql) throws SQLException {
        try (Connection connection = java.sql.DriverManager.getConnection(url)) {
            return run(connection, sql);
        }
    }

    static List<String> run(DataSource source, String sql) throws SQLException {
        try (Connection connection = source.getConnection()) {
            return run(connection, sql);
        }
    }

    static List<String> run(Connection connection, String sql) throws SQLException {
        List<String> column = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                ResultSet rows = statement.getResultSet();
                while (rows.next()) {
                    column.add(
                            rows.getObject(1) instanceof byte[] bytes ? new String(bytes, UTF_8) : rows.getString(1));
                }
            }
        }
        return column;
    }

    static int inDoubt(String url) throws SQLException {
        return run(
                        url,
                        url.startsWith("jdbc:h2:")
                                ? "SELECT transaction_name FROM information_schema.in_doubt"
                                : "SELECT gid FROM pg_prepared_xacts WHERE database = current_database()")
                .size();
    }

    /** The entries of a log in that directory or, if there is none, in the database. */
    static long logEntries(String url, Path directory, String nodeId) throws SQLException, IOException {
        if (!Files.exists(directory)) {
            return run(url, "SELECT UidString FROM parley_" + nodeId + "_JBossTSTxTable")
                    .size();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> Files.isRegularFile(file) && !file.endsWith("node-id"))
                    .count();
        } catch (UncheckedIOException changedMeanwhile) {
            return logEntries(url, directory, nodeId);
        }
    }
}
