package io.parley.benchmarks.providers;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.clients.Parallel;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An {@link EchoServer} in its own JVM, and its callers, each of which reads its own socket. */
public final class Floor {
    public static final String NAME = "floor";

    private final InetSocketAddress address;

    public Floor(Sandbox sandbox) throws IOException, InterruptedException {
        String port = Sandbox.freePort();
        sandbox.launch(EchoServer.class.getName(), sandbox.data(), port);
        address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }

    /** Makes this many commits, and returns how many that is a second. */
    public double run(int sessions, int commits) throws Exception {
        List<SocketChannel> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < sessions; i++) {
                sockets.add(SocketChannel.open(address).setOption(StandardSocketOptions.TCP_NODELAY, true));
            }
            AtomicInteger next = new AtomicInteger();
            long startNanos = System.nanoTime();
            Parallel.run(sessions, index -> {
                ByteBuffer buffer = ByteBuffer.allocateDirect(EchoServer.COMMIT_BYTES);
                for (int number = next.getAndIncrement(); number < commits; number = next.getAndIncrement()) {
                    commit(sockets.get(index), buffer, number);
                }
            });
            return commits * 1e9 / (System.nanoTime() - startNanos);
        } finally {
            for (SocketChannel socket : sockets) {
                socket.close();
            }
        }
    }

    private static void commit(SocketChannel socket, ByteBuffer buffer, int number) throws IOException {
        socket.write(buffer.clear().putInt(0, number));
        buffer.clear();
        while (buffer.hasRemaining()) {
            if (socket.read(buffer) < 0) {
                throw new EOFException("The echo server hung up");
            }
        }
        Client.expect(buffer.getInt(0), number);
    }
}
