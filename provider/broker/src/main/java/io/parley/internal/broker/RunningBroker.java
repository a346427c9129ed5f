package io.parley.internal.broker;

import io.parley.broker.Broker;
import io.parley.broker.BrokerSettings;
import io.parley.broker.Listener;
import io.parley.broker.management.ManagementException;
import io.parley.catalog.Declaration;
import io.parley.internal.broker.config.ListenerSettings;
import io.parley.internal.broker.config.LiveConfiguration;
import io.parley.internal.broker.engine.Engine;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.broker.journal.JournalException;
import io.parley.internal.broker.journal.chronicle.ChronicleJournal;
import io.parley.internal.broker.journal.memory.MemoryJournal;
import io.parley.internal.broker.link.TcpListener;
import io.parley.internal.broker.link.TransitMemory;
import io.parley.internal.broker.runtime.BrokerThread;
import io.parley.internal.broker.runtime.Cluster;
import io.parley.internal.broker.runtime.RemoteConnector;
import io.parley.internal.broker.runtime.SystemClock;
import io.parley.internal.broker.security.Authenticator;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.reply.BrokerLimits;
import io.parley.protocol.Text;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one kind of {@link Broker}. It puts the parts together, and shows them to Parley's other modules. */
public final class RunningBroker extends Broker {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

    private final BrokerSettings settings;
    private final LiveConfiguration configuration;
    private final Authenticator authenticator;
    private final Reloader reloader;
    private final BrokerThread thread;
    private final BrokerLimits limits;
    private final TransitMemory transit;

    /** Each gives its settings as they are now, with the address that it has bound. */
    private final List<Supplier<ListenerSettings>> listeners = new CopyOnWriteArrayList<>();

    private final List<ListenerSettings> consoles = new CopyOnWriteArrayList<>();
    private final List<RemoteConnector> connectors = new CopyOnWriteArrayList<>();
    private final @Nullable Cluster cluster;

    /** What {@link Broker#open} finds. */
    public static final class Provider implements Opener {
        @Override
        public Broker open(BrokerSettings settings) {
            return RunningBroker.open(settings, new SystemClock());
        }
    }

    private RunningBroker(
            BrokerSettings settings,
            LiveConfiguration configuration,
            Supplier<Journal> opener,
            long memoryBudget,
            Clock clock,
            @Nullable Cluster cluster) {
        this.settings = settings;
        this.cluster = cluster;
        this.configuration = configuration;
        authenticator = new Authenticator(configuration.current().users());
        thread = new BrokerThread(
                opener,
                clock,
                name -> configuration.current().policies().apply(name),
                configuration.hasFiles(),
                configuration.current().routes().settings(),
                memoryBudget,
                authenticator);
        reloader = new Reloader(configuration, authenticator, thread.host());
        // A node also holds a transaction on its way into the Raft log, and on its way out.
        limits = configuration.current().limits().atMost(Limits.AFFORDABLE_BYTES / (cluster == null ? 1 : 2));
        transit = new TransitMemory(thread.memory(), thread.eventLoop(), limits);
    }

    /** Starts a single broker that takes its time from that clock. */
    public static RunningBroker open(BrokerSettings settings, Clock clock) {
        Path directory = settings.directory();
        if (Files.exists(directory.resolve(Cluster.NODE_FILE))) {
            throw new JournalException("The directory " + directory.toAbsolutePath()
                    + " belongs to a node of a cluster. Start it with --node and --peers, or run a single broker on a"
                    + " backup of it");
        }
        LiveConfiguration configuration = LiveConfiguration.read(settings.config());
        Supplier<Journal> opener =
                () -> ChronicleJournal.open(directory, settings.segmentBytes(), settings.featureLevel());
        RunningBroker broker =
                new RunningBroker(settings, configuration, opener, memoryBudget(settings, configuration), clock, null);
        broker.start();
        EmbeddedBrokers.register(broker);
        return broker;
    }

    /** Starts a broker on a journal in memory, which gets half of the memory budget. */
    static RunningBroker open(MemoryJournal journal, @Nullable Path config, Clock clock) {
        // Nothing reads the directory of these settings.
        BrokerSettings settings = BrokerSettings.in(Path.of("")).withConfig(config);
        LiveConfiguration configuration = LiveConfiguration.read(config);
        long half = memoryBudget(settings, configuration) / 2;
        RunningBroker broker =
                new RunningBroker(settings, configuration, () -> journal.limitTo(half), half, clock, null);
        broker.start();
        return broker;
    }

    /** Starts a broker that follows until its cluster lets it lead. */
    public static RunningBroker openNode(BrokerSettings settings, LiveConfiguration configuration, Cluster cluster) {
        RunningBroker broker = new RunningBroker(
                settings,
                configuration,
                cluster::openJournal,
                memoryBudget(settings, configuration),
                new SystemClock(),
                cluster);
        broker.thread
                .host()
                .join(cluster, engine -> declare(engine, configuration.current().declarations()));
        broker.start();
        return broker;
    }

    private static long memoryBudget(BrokerSettings settings, LiveConfiguration configuration) {
        return configuration.current().memoryBudget().orElse(settings.memoryBytes());
    }

    private void start() {
        thread.router()
                .serveOperators(
                        (rights, origin, call) -> management(rights, origin).call(call.method(), call.arguments()));
        thread.start();
        try {
            if (cluster == null) {
                thread.host().operate(operations -> operations.raiseFeatureLevel(settings.featureLevel()));
                configuration.current().declarations().forEach(management()::declare);
            }
            IntStream.range(0, configuration.current().listeners().size())
                    .forEach(index ->
                            bind(() -> configuration.current().listeners().get(index)));
            reloader.watch();
            configuration
                    .current()
                    .routes()
                    .brokers()
                    .forEach((name, contact) ->
                            connectors.add(new RemoteConnector(thread.host(), name, contact.open(), limits)));
            connectors.forEach(RemoteConnector::start);
        } catch (RuntimeException e) {
            thread.stop();
            throw e;
        }
    }

    /** A refusal would stop a single broker's start. Here it would stop each node in turn. */
    private static void declare(Engine engine, List<Declaration> declarations) {
        for (Declaration declaration : declarations) {
            try {
                engine.operate(operations -> operations.declare(Rights.ALL, declaration), changed -> {});
            } catch (ManagementException refusal) {
                LOG.error("Cannot declare {}: {}", Text.quote(declaration.name()), refusal.getMessage());
            }
        }
    }

    @Override
    public int listen(int port) {
        ListenerSettings plain = ListenerSettings.plain(port);
        return bind(() -> plain);
    }

    private int bind(Supplier<ListenerSettings> listener) {
        InetSocketAddress bound = TcpListener.bind(thread, listener, limits, transit);
        listeners.add(() -> listener.get().at(bound));
        return bound.getPort();
    }

    @Override
    public List<Listener> listeners() {
        return List.copyOf(listenerSettings());
    }

    public List<ListenerSettings> listenerSettings() {
        return listeners.stream().map(Supplier::get).toList();
    }

    /** One of its listeners as it is now, with the certificate and the host names of the latest reload. */
    public ListenerSettings reloaded(ListenerSettings listener) {
        return listenerSettings().stream()
                .filter(current -> current.address().equals(listener.address()))
                .findFirst()
                .orElse(listener);
    }

    public Reloader reloader() {
        return reloader;
    }

    /** Where consoles listen, for the other nodes to link to. Each console adds and removes its own. */
    public List<ListenerSettings> consoles() {
        return consoles;
    }

    /** The cluster that this broker is a node of, if it is one. */
    public Optional<Cluster> cluster() {
        return Optional.ofNullable(cluster);
    }

    public Authenticator authenticator() {
        return authenticator;
    }

    public BrokerThread thread() {
        return thread;
    }

    BrokerSettings settings() {
        return settings;
    }

    BrokerLimits limits() {
        return limits;
    }

    @Override
    public boolean isRunning() {
        return !thread.isStopping();
    }

    @Override
    public LocalManagement management() {
        return management(Rights.ALL, "in the broker's process");
    }

    /**
     * The same for someone who has logged in, and is held to their manage right.
     *
     * @param origin where they are, for the log of their actions: "from 192.0.2.1:50312", say
     */
    public LocalManagement management(Rights rights, String origin) {
        return new LocalManagement(thread, cluster, reloader, rights, origin);
    }

    @Override
    public Optional<Throwable> awaitStop() {
        return thread.awaitStop();
    }

    @Override
    public void close() {
        thread.stop();
        connectors.forEach(RemoteConnector::stop);
        reloader.close();
        EmbeddedBrokers.unregister(this);
    }
}
