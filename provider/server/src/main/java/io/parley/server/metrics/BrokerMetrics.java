package io.parley.server.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.parley.broker.ConfigurationStatus;
import io.parley.broker.Management;
import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.broker.management.QueueDetails;
import io.parley.internal.broker.config.ConfigValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToDoubleFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's meters, with those of each durable queue and subscription tagged {@code queue}.
 *
 * <pre>{@code
 * new BrokerMetrics(broker.management()).bindTo(registry);
 * }</pre>
 *
 * <p>All meters show one reading of the broker. It has no thread: a meter that is read takes a new reading if the last
 * is 5 seconds old, and meters then come and go with their queues. A node of a cluster has meters of its own, and
 * the others only while it leads.
 */
public final class BrokerMetrics implements MeterBinder {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerMetrics.class);
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Meters take heap outside the broker's budget, so their number has a bound. */
    private static final long MOST_QUEUES = Math.max(1000, Runtime.getRuntime().maxMemory() / (256 << 10));

    /** What one meter shows. */
    private record Series(MeterList.Definition<?> definition, Tags tags) {}

    private final Management management;
    private final Lock lock = new ReentrantLock();
    private final Map<MeterRegistry, Map<Series, Meter>> meters = new HashMap<>();
    private volatile Map<Series, Double> reading = Map.of();
    private volatile long readNanos = System.nanoTime();
    private boolean hasWarned;

    /** The management must have the right to the broker's overview, as that of {@code Broker.management()} has. */
    public BrokerMetrics(Management management) {
        this.management = management;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        lock.lock();
        try {
            meters.putIfAbsent(registry, new HashMap<>());
            refresh();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes a reading now: one call each for the cluster, the configuration and the overview, and one for each 1,000 queues
     * and each 1,000 other brokers.
     *
     * @throws ManagementException if the broker is closed
     */
    public void refresh() {
        lock.lock();
        try {
            readNanos = System.nanoTime();
            reading = read();
            meters.forEach(this::updateMeters);
            readNanos = System.nanoTime();
        } finally {
            lock.unlock();
        }
    }

    private Map<Series, Double> read() {
        Map<Series, Double> values = new HashMap<>();
        Optional<ClusterStatus> cluster = management.cluster();
        if (cluster.isEmpty() || cluster.get().role() == ClusterStatus.Role.LEADER) {
            try {
                values.putAll(readBroker());
            } catch (ManagementException refusal) {
                // A node may have lost the lead just now.
                cluster = Optional.of(management.cluster().orElseThrow(() -> refusal));
            }
        }
        cluster.ifPresent(node -> addCluster(values, node));
        addConfiguration(values, management.configuration());
        return values;
    }

    private Map<Series, Double> readBroker() {
        Map<Series, Double> values = new HashMap<>();
        Overview overview = management.overview();
        add(values, MeterList.OF_THE_BROKER, Tags.empty(), overview);
        overview.damaged()
                .forEach(group -> add(
                        values,
                        MeterList.OF_A_DAMAGED_GROUP,
                        Tags.of("queue", group.queue(), "group", group.id()),
                        group));
        List<QueueDetails> queues = Page.all(after -> management.queues(null, null, after, Page.LARGEST))
                .filter(QueueDetails::durable)
                .limit(MOST_QUEUES)
                .toList();
        if (queues.size() == MOST_QUEUES && !hasWarned) {
            hasWarned = true;
            LOG.warn("Only the first {} queues have meters. A larger heap allows more", MOST_QUEUES);
        }
        queues.forEach(queue -> add(values, MeterList.OF_A_QUEUE, Tags.of("queue", queue.name()), queue));
        Page.all(after -> management.remoteBrokers(after, Page.LARGEST))
                .limit(MOST_QUEUES)
                .forEach(remote -> add(values, MeterList.OF_ANOTHER_BROKER, Tags.of("broker", remote.name()), remote));
        return values;
    }

    private static void addConfiguration(Map<Series, Double> values, ConfigurationStatus status) {
        add(values, MeterList.OF_THE_CONFIGURATION, Tags.empty(), status);
        status.certificates()
                .forEach(file -> add(
                        values,
                        MeterList.OF_A_CERTIFICATE_FILE,
                        Tags.of("use", ConfigValues.nameOf(file.use()), "file", file.file()),
                        file));
    }

    private static void addCluster(Map<Series, Double> values, ClusterStatus node) {
        add(values, MeterList.OF_A_NODE, Tags.empty(), node);
        if (node.role() == ClusterStatus.Role.LEADER) {
            node.members()
                    .forEach(member -> add(values, MeterList.OF_A_MEMBER, Tags.of("node", member.name()), member));
        }
    }

    private static <T> void add(
            Map<Series, Double> values, List<MeterList.Definition<T>> definitions, Tags tags, T subject) {
        definitions.forEach(definition ->
                values.put(new Series(definition, tags), definition.value().applyAsDouble(subject)));
    }

    private void updateMeters(MeterRegistry registry, Map<Series, Meter> registered) {
        Set<Series> wanted = reading.keySet();
        registered.forEach((series, meter) -> {
            if (!wanted.contains(series)) {
                registry.remove(meter);
            }
        });
        registered.keySet().retainAll(wanted);
        wanted.forEach(series -> registered.computeIfAbsent(series, added -> register(registry, added)));
    }

    private Meter register(MeterRegistry registry, Series series) {
        MeterList.Definition<?> definition = series.definition();
        ToDoubleFunction<BrokerMetrics> value = metrics -> metrics.current().getOrDefault(series, Double.NaN);
        return definition.isCounter()
                ? FunctionCounter.builder(definition.name(), this, value)
                        .description(definition.description())
                        .tags(series.tags())
                        .register(registry)
                : Gauge.builder(definition.name(), this, value)
                        .strongReference(true)
                        .description(definition.description())
                        .baseUnit(definition.unit())
                        .tags(series.tags())
                        .register(registry);
    }

    /** A reader never waits for another's refresh, since it may hold a lock of the registry that the other needs. */
    private Map<Series, Double> current() {
        if (System.nanoTime() - readNanos >= FRESH_NANOS && lock.tryLock()) {
            try {
                refresh();
            } catch (ManagementException closed) {
                reading = Map.of();
            } finally {
                lock.unlock();
            }
        }
        return reading;
    }
}
