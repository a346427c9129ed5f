package io.parley.benchmarks.providers;

import io.parley.benchmarks.clients.Client;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * One thread's connection to an {@link EchoServer}. A request begins with its length, the length of the reply that it
 * wants, and its number. The reply begins with the same.
 */
final class EchoClient implements Closeable {
    static final int HEADER_BYTES = 3 * Integer.BYTES;

    private static final int REPLY_BYTES_AT = Integer.BYTES;
    private static final int NUMBER_AT = 2 * Integer.BYTES;

    private final SocketChannel socket;
    private int sent;

    EchoClient(String port) throws IOException {
        socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)))
                .setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    static int requestBytes(ByteBuffer request) {
        return request.getInt(0);
    }

    static int replyBytes(ByteBuffer request) {
        return request.getInt(REPLY_BYTES_AT);
    }

    /** Sends the first bytes of the buffer, with the header in place of their beginning. */
    void send(ByteBuffer buffer, int requestBytes, int replyBytes) throws IOException {
        buffer.clear()
                .putInt(0, requestBytes)
                .putInt(REPLY_BYTES_AT, replyBytes)
                .putInt(NUMBER_AT, ++sent);
        socket.write(buffer.limit(requestBytes));
    }

    /** Takes the buffer that was sent. */
    void awaitReply(ByteBuffer buffer) throws IOException {
        buffer.clear().putInt(NUMBER_AT, 0).limit(replyBytes(buffer));
        while (buffer.hasRemaining()) {
            if (socket.read(buffer) < 0) {
                throw new EOFException("The echo server hung up");
            }
        }
        Client.expect(buffer.getInt(NUMBER_AT), sent);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
