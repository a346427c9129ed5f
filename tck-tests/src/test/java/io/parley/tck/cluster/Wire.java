package io.parley.tck.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Carries the connections that one node opens to another, and can be cut. */
final class Wire implements AutoCloseable {
    enum State {
        WHOLE,
        /** Nothing passes, not even a close. As with TCP, what was sent meanwhile arrives once it is whole again. */
        BLACK_HOLE,
        /** Requests arrive, and their answers are lost. */
        ONE_WAY,
        /** Connections are reset, old and new. */
        RESET
    }

    private final ServerSocket listener = new ServerSocket();
    private final InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile State state = State.WHOLE;

    Wire(InetSocketAddress entrance, InetSocketAddress target) throws IOException {
        this.target = target;
        listener.bind(entrance);
        start(() -> {
            while (true) {
                Socket caller = listener.accept();
                start(() -> connect(caller));
            }
        });
    }

    synchronized void set(State next) throws IOException {
        state = next;
        notifyAll();
        if (next == State.RESET) {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private synchronized boolean awaitPassage() throws InterruptedException {
        while (state == State.BLACK_HOLE) {
            wait();
        }
        return state != State.RESET;
    }

    private Void connect(Socket caller) throws IOException, InterruptedException {
        Socket callee = new Socket();
        try (caller;
                callee) {
            adopt(caller);
            adopt(callee);
            if (awaitPassage()) {
                callee.connect(target);
                start(() -> copy(callee, caller, true));
                copy(caller, callee, false);
            }
        } finally {
            sockets.remove(caller);
            sockets.remove(callee);
        }
        return null;
    }

    private void adopt(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        // Closing it is then a reset.
        socket.setSoLinger(true, 0);
        sockets.add(socket);
    }

    private Void copy(Socket from, Socket to, boolean answers) throws IOException, InterruptedException {
        byte[] buffer = new byte[64 << 10];
        try (to) {
            try {
                InputStream in = from.getInputStream();
                for (int count = in.read(buffer); count > 0 && awaitPassage(); count = in.read(buffer)) {
                    if (!answers || state != State.ONE_WAY) {
                        to.getOutputStream().write(buffer, 0, count);
                    }
                }
            } finally {
                awaitPassage();
            }
        }
        return null;
    }

    /** Every task ends with the exception of a closed socket, which is of no interest. */
    private void start(Callable<Void> task) {
        Future<Void> unused = threads.submit(task);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        set(State.RESET);
        threads.shutdownNow();
    }
}
