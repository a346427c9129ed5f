package io.parley.benchmarks.providers;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Parallel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An {@link EchoServer} in its own JVM, and its callers, each of which reads its own socket. */
public final class Floor {
    public static final String NAME = "floor";

    /**
     * What stands for a row's work on the bare server.
     *
     * @param sessions how many can commit at once
     * @param commits how many one of the row's operations amounts to
     */
    public record Work(int sessions, double commits, int requestBytes, int replyBytes) {
        /** Each operation takes so many commits, which each send one usual body and get one back. */
        public static Work commits(int sessions, int commits) {
            return new Work(sessions, commits, Client.BODY_BYTES, Client.BODY_BYTES);
        }

        public static Work bodies(int sessions, int bytes) {
            return new Work(sessions, 1, bytes, bytes);
        }

        public static Work sends(int sessions, int messagesPerCommit) {
            return new Work(
                    sessions, 1.0 / messagesPerCommit, messagesPerCommit * Client.BODY_BYTES, EchoClient.HEADER_BYTES);
        }

        public static Work receives(int sessions, int messagesPerCommit) {
            return new Work(
                    sessions, 1.0 / messagesPerCommit, EchoClient.HEADER_BYTES, messagesPerCommit * Client.BODY_BYTES);
        }
    }

    private final String port = Sandbox.freePort();

    /** For a cluster, the server has one backup, which makes the least majority of three. */
    public Floor(Link link, Sandbox sandbox) throws IOException, InterruptedException {
        String server = EchoServer.class.getName();
        if (link == Link.CLUSTER) {
            Sandbox backup = sandbox.member();
            String backupPort = Sandbox.freePort();
            backup.launch(server, backup.data(), backupPort);
            sandbox.launch(server, sandbox.data(), port, backupPort);
        } else {
            sandbox.launch(server, sandbox.data(), port);
        }
    }

    /** Does about this many operations, and returns how many that is a second. */
    public double run(Work work, int operations) throws Exception {
        int commits = (int) Math.ceil(operations * work.commits());
        List<EchoClient> clients = new ArrayList<>();
        List<ByteBuffer> buffers = new ArrayList<>();
        try {
            for (int i = 0; i < work.sessions(); i++) {
                clients.add(new EchoClient(port));
                buffers.add(ByteBuffer.allocateDirect(Math.max(work.requestBytes(), work.replyBytes())));
                // The first commit is not timed, because the server makes its buffer then.
                commit(clients.get(i), buffers.get(i), work);
            }
            AtomicInteger begun = new AtomicInteger();
            long startNanos = System.nanoTime();
            Parallel.run(work.sessions(), index -> {
                while (begun.getAndIncrement() < commits) {
                    commit(clients.get(index), buffers.get(index), work);
                }
            });
            return commits / work.commits() * 1e9 / (System.nanoTime() - startNanos);
        } finally {
            for (EchoClient client : clients) {
                client.close();
            }
        }
    }

    private static void commit(EchoClient client, ByteBuffer buffer, Work work) throws IOException {
        client.send(buffer, work.requestBytes(), work.replyBytes());
        client.awaitReply(buffer);
    }
}
