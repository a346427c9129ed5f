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

/** Does the least that a durable commit needs: reads 1 KiB, writes it, syncs once for all that wait, and echoes it. */
public final class EchoServer {
    static final int COMMIT_BYTES = 1024;

    private static final int FILE_BYTES = 64 << 20;
    private static final int BATCH_BYTES = 4 << 20;

    private final FileChannel file;
    private final ByteBuffer batch = ByteBuffer.allocateDirect(BATCH_BYTES);
    private final List<SelectionKey> waiting = new ArrayList<>();
    private long position;

    private EchoServer(FileChannel file) throws IOException {
        this.file = file;
        while (position < FILE_BYTES) {
            write(batch.clear());
        }
        file.force(true);
    }

    /** Takes the file and the port. */
    public static void main(String[] arguments) throws IOException {
        try (FileChannel file = FileChannel.open(
                        Path.of(arguments[0]), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                Selector selector = Selector.open();
                ServerSocketChannel listener = ServerSocketChannel.open()) {
            EchoServer server = new EchoServer(file);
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
                                .register(selector, SelectionKey.OP_READ, ByteBuffer.allocateDirect(COMMIT_BYTES));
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
        } else if (!request.hasRemaining()) {
            waiting.add(key);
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
        if (position + batch.position() > FILE_BYTES) {
            position = 0;
        }
        write(batch.flip());
        file.force(false);
        for (SelectionKey key : waiting) {
            ByteBuffer reply = ((ByteBuffer) key.attachment()).flip();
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
