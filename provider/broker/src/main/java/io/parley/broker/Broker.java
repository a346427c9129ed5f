package io.parley.broker;

import io.parley.broker.journal.chronicle.ChronicleJournal;
import io.parley.broker.link.TcpListener;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.runtime.BrokerThread;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A broker in this JVM. While it is open, {@code parley:embedded:<directory>} connects to it.
 *
 * <pre>{@code
 * try (Broker broker = Broker.open(Path.of("data"))) {
 *     broker.management().setPolicy("orders", QueuePolicy.DEFAULT.withAttempts(5));
 *     ...
 * }
 * }</pre>
 */
public final class Broker implements AutoCloseable {
    private final BrokerThread thread;
    private final Path directory;
    private final Management management;

    private Broker(BrokerThread thread, Path directory) {
        this.thread = thread;
        this.directory = directory;
        this.management = new Management(thread);
    }

    /**
     * Starts a broker on a data directory, which is created if need be.
     *
     * @throws JournalException if the directory is in use or damaged, or the JVM lacks the flags that the journal needs
     */
    public static Broker open(Path directory) {
        return open(BrokerSettings.in(directory));
    }

    /** Starts a broker, as {@link #open(Path)} does. */
    public static Broker open(BrokerSettings settings) {
        BrokerThread thread = new BrokerThread(
                () -> ChronicleJournal.open(settings.directory(), settings.segmentBytes()),
                settings.clock(),
                name -> QueuePolicy.DEFAULT);
        thread.start();
        Broker broker = new Broker(thread, settings.directory());
        EmbeddedBrokers.register(broker);
        return broker;
    }

    /**
     * Accepts TCP connections on loopback, and returns the port.
     *
     * @param port 0 for any that is free
     * @throws UncheckedIOException if the port cannot be bound
     */
    public int listen(int port) {
        return TcpListener.bind(thread, new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .getPort();
    }

    /** What an operator can do and see. */
    public Management management() {
        return management;
    }

    /** Waits until the broker has stopped, and returns the failure that stopped it, if it was not closed. */
    public Optional<Throwable> awaitStop() {
        return thread.awaitStop();
    }

    /** Finishes the commits in hand, drops every connection and lets go of the directory. */
    @Override
    public void close() {
        thread.stop();
        EmbeddedBrokers.unregister(this);
    }

    Path directory() {
        return directory;
    }

    BrokerThread thread() {
        return thread;
    }
}
