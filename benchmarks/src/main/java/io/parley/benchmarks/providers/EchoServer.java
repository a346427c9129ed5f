package io.parley.benchmarks.providers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does the least that a durable commit needs: reads a request, writes it, syncs once for all that wait, and replies. If
 * it has a backup, that syncs the same bytes meanwhile. {@link EchoClient} describes the requests.
 */
public final class EchoServer {
    private static final int FILE_BYTES = 64 << 20;
    private static final int BATCH_BYTES = 32 << 20;
    private static final int ZERO_BYTES = 4 << 20;
    private static final int FIRST_BUFFER_BYTES = 4 << 10;

    private final FileChannel file;
    private final @Nullable EchoClient backup;
    private final ByteBuffer batch = ByteBuffer.allocateDirect(BATCH_BYTES);
    private final List<SelectionKey> waiting = new ArrayList<>();
    private long position;

    private EchoServer(FileChannel file, @Nullable EchoClient backup) throws IOException {
        this.file = file;
        this.backup = backup;
        while (position < FILE_BYTES) {
            write(batch.clear().limit(ZERO_BYTES));
        }
        file.force(true);
    }

    /** Takes the file, the port, and the backup's port if there is a backup. */
    public static void main(String[] arguments) throws IOException {
        try (FileChannel file = FileChannel.open(
                        Path.of(arguments[0]), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                EchoClient backup = arguments.length > 2 ? new EchoClient(arguments[2]) : null;
                Selector selector = Selector.open();
                ServerSocketChannel listener = ServerSocketChannel.open()) {
            EchoServer server = new EchoServer(file, backup);
            listener.bind(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1])), 1024);
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            System.out.println(Sandbox.READY + " " + arguments[1]);
            while (true) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    if (key.isAcceptable()) {
                        listener.accept()
                                .setOption(StandardSocketOptions.TCP_NODELAY, true)
                                .configureBlocking(false)
                                .register(
                                        selector, SelectionKey.OP_READ, ByteBuffer.allocateDirect(FIRST_BUFFER_BYTES));
                    } else {
                        server.read(key);
                    }
                }
                selector.selectedKeys().clear();
                server.commit();
            }
        }
    }

    private void read(SelectionKey key) throws IOException {
        ByteBuffer request = (ByteBuffer) key.attachment();
        if (((SocketChannel) key.channel()).read(request) < 0) {
            key.channel().close();
        } else if (request.position() >= EchoClient.HEADER_BYTES) {
            int length = EchoClient.requestBytes(request);
            int needed = Math.max(length, EchoClient.replyBytes(request));
            if (request.position() == length) {
                waiting.add(key);
            }
            if (needed > request.capacity()) {
                key.attach(ByteBuffer.allocateDirect(needed).put(request.flip()));
            }
        }
    }

    private void commit() throws IOException {
        if (waiting.isEmpty()) {
            return;
        }
        batch.clear();
        for (SelectionKey key : waiting) {
            batch.put(((ByteBuffer) key.attachment()).flip());
        }
        int length = batch.position();
        if (position + length > FILE_BYTES) {
            position = 0;
        }
        if (backup != null) {
            backup.send(batch, length, EchoClient.HEADER_BYTES);
        }
        write(batch.clear().limit(length));
        file.force(false);
        if (backup != null) {
            backup.awaitReply(batch);
        }
        for (SelectionKey key : waiting) {
            ByteBuffer reply = ((ByteBuffer) key.attachment()).clear();
            reply.limit(EchoClient.replyBytes(reply));
            while (reply.hasRemaining()) {
                ((SocketChannel) key.channel()).write(reply);
            }
            reply.clear();
        }
        waiting.clear();
    }

    private void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            position += file.write(bytes, position);
        }
    }
}
