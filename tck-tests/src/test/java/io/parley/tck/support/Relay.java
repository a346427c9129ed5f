package io.parley.tck.support;

import io.parley.jms.ParleyConnectionFactory;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes one TCP connection on to a broker, counts the client's frames, and can fail. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger requests = new AtomicInteger();
    private volatile boolean silent;

    private interface Pump {
        void run() throws IOException;
    }

    public Relay(int brokerPort) throws IOException {
        start(() -> {
            Socket client = listener.accept();
            Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort);
            sockets.addAll(List.of(client, broker));
            client.setTcpNoDelay(true);
            broker.setTcpNoDelay(true);
            start(() -> broker.getInputStream().transferTo(client.getOutputStream()));
            forward(client, broker);
        });
    }

    public ParleyConnectionFactory factory(String options) {
        return new ParleyConnectionFactory("parley://127.0.0.1:" + listener.getLocalPort() + options);
    }

    /** The frames that the client has sent, heartbeats aside. */
    public int requests() {
        return requests.get();
    }

    /** Drops what the client sends, and leaves the broker's socket open. */
    public void silence() {
        silent = true;
    }

    public void cut() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        cut();
    }

    private void forward(Socket client, Socket broker) throws IOException {
        DataInputStream in = new DataInputStream(client.getInputStream());
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(broker.getOutputStream()));
        while (true) {
            int length = in.readInt();
            byte[] frame = in.readNBytes(length);
            if (length > 0) {
                requests.incrementAndGet();
            }
            if (!silent) {
                out.writeInt(length);
                out.write(frame);
                out.flush();
            }
        }
    }

    private static void start(Pump pump) {
        // The task swallows the exception of a closed socket, which is how every pump ends.
        Thread thread = new Thread(new FutureTask<Void>(() -> {
            pump.run();
            return null;
        }));
        thread.setDaemon(true);
        thread.start();
    }
}
