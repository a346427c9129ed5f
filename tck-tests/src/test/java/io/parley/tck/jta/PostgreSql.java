package io.parley.tck.jta;

import static org.awaitility.Awaitility.await;

import io.parley.tck.crash.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PostgreSQL cluster of the test's own, in a temporary directory and on loopback, from Debian's programs. */
final class PostgreSql implements AutoCloseable {
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path directory = Files.createTempDirectory("parley-postgresql");
    private final String data = directory.resolve("data").toString();
    private final String password = UUID.randomUUID().toString();
    private final int port;
    private final int maxPrepared;
    private Child server;
    private int databases;

    PostgreSql(int maxPrepared) throws Exception {
        this.maxPrepared = maxPrepared;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path secret = Files.writeString(directory.resolve("password"), password);
        if (ROOT) {
            Child.run(new ProcessBuilder("chown", "-R", "nobody", directory.toString()), 0);
        }
        Child.run(
                command(
                        "initdb",
                        "-D",
                        data,
                        "-U",
                        "parley",
                        "--auth=md5",
                        "--pwfile=" + secret,
                        "-E",
                        "UTF8",
                        "--no-locale",
                        "--no-sync"),
                0);
        start();
    }

    /** Makes an empty database, and returns its URL. */
    String newDatabase() throws SQLException {
        String name = "test" + ++databases;
        Databases.run(url("postgres"), "CREATE DATABASE " + name);
        return url(name);
    }

    void start() throws IOException {
        server = new Child(command(
                "postgres",
                "-D",
                data,
                "-p",
                Integer.toString(port),
                "-c",
                "listen_addresses=127.0.0.1",
                "-c",
                "unix_socket_directories=",
                "-c",
                "max_prepared_transactions=" + maxPrepared));
        server.awaitOutput(Pattern.compile("(ready to accept connections)"));
    }

    /** Sends SIGKILL to the server and to every process that it has started. */
    void kill() throws Exception {
        // While it is stopped it starts no more.
        Child.run(new ProcessBuilder("sh", "-c", "kill -STOP " + server.pid()), 0);
        List<ProcessHandle> backends =
                ProcessHandle.of(server.pid()).orElseThrow().descendants().toList();
        backends.forEach(ProcessHandle::destroyForcibly);
        await().until(() ->
                backends.stream().allMatch(backend -> backend.info().command().isEmpty()));
        server.close();
    }

    @Override
    public void close() throws Exception {
        if (server.isAlive()) {
            Child.run(new ProcessBuilder("sh", "-c", "kill -QUIT " + server.pid()), 0);
            server.awaitExit();
        }
        server.close();
        org.springframework.util.FileSystemUtils.deleteRecursively(directory);
    }

    private String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=parley&password=" + password;
    }

    /** PostgreSQL refuses to run as root. */
    private ProcessBuilder command(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            command.add(versions.map(version -> version.resolve("bin").resolve(program))
                    .filter(Files::isExecutable)
                    .max(Comparator.naturalOrder())
                    .orElseThrow()
                    .toString());
        }
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(directory.toFile());
    }
}
