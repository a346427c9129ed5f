package io.parley.server.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.parley.broker.Management;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.broker.management.QueueDetails;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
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
 * is 5 seconds old, and meters then come and go with their queues.
 */
public final class BrokerMetrics implements MeterBinder {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerMetrics.class);
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Meters take heap outside the broker's budget, so their number has a bound. */
    private static final long MOST_QUEUES = Math.max(1000, Runtime.getRuntime().maxMemory() / (256 << 10));

    private record Reading(Optional<Overview> overview, Map<String, QueueDetails> queues) {
        static final Reading NONE = new Reading(Optional.empty(), Map.of());
    }

    private final Management management;
    private final Lock lock = new ReentrantLock();
    private final Map<MeterRegistry, Map<String, List<Meter>>> queueMeters = new HashMap<>();
    private volatile Reading reading = Reading.NONE;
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
            queueMeters.putIfAbsent(registry, new HashMap<>());
            Measure.OF_THE_BROKER.forEach(measure -> register(registry, measure, Tags.empty(), Reading::overview));
            refresh();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes a reading now: one call for the overview, and one for each 1,000 queues.
     *
     * @throws ManagementException if the broker is closed
     */
    public void refresh() {
        lock.lock();
        try {
            readNanos = System.nanoTime();
            reading = new Reading(Optional.of(management.overview()), readQueues());
            queueMeters.forEach(this::followQueues);
            readNanos = System.nanoTime();
        } finally {
            lock.unlock();
        }
    }

    private Map<String, QueueDetails> readQueues() {
        Map<String, QueueDetails> queues = Page.all(after -> management.queues(null, null, after, Page.LARGEST))
                .filter(QueueDetails::durable)
                .limit(MOST_QUEUES)
                .collect(Collectors.toMap(QueueDetails::name, queue -> queue, (earlier, later) -> later));
        if (queues.size() == MOST_QUEUES && !hasWarned) {
            hasWarned = true;
            LOG.warn("Only the first {} queues have meters. A larger heap allows more", MOST_QUEUES);
        }
        return queues;
    }

    private void followQueues(MeterRegistry registry, Map<String, List<Meter>> meters) {
        Map<String, QueueDetails> queues = reading.queues();
        meters.forEach((name, ofQueue) -> {
            if (!queues.containsKey(name)) {
                ofQueue.forEach(registry::remove);
            }
        });
        meters.keySet().retainAll(queues.keySet());
        queues.keySet().forEach(name -> meters.computeIfAbsent(name, added -> registerQueue(registry, added)));
    }

    private List<Meter> registerQueue(MeterRegistry registry, String name) {
        Tags tags = Tags.of("queue", name);
        Function<Reading, Optional<QueueDetails>> queue =
                from -> Optional.ofNullable(from.queues().get(name));
        return Measure.OF_A_QUEUE.stream()
                .map(measure -> register(registry, measure, tags, queue))
                .toList();
    }

    private <T> Meter register(
            MeterRegistry registry, Measure<T> measure, Tags tags, Function<Reading, Optional<T>> subject) {
        ToDoubleFunction<BrokerMetrics> value = metrics -> subject.apply(metrics.current())
                .map(measure.value()::applyAsDouble)
                .orElse(Double.NaN);
        return measure.kind() == Measure.Kind.COUNTER
                ? FunctionCounter.builder(measure.name(), this, value)
                        .description(measure.description())
                        .tags(tags)
                        .register(registry)
                : Gauge.builder(measure.name(), this, value)
                        .strongReference(true)
                        .description(measure.description())
                        .baseUnit(measure.kind().unit)
                        .tags(tags)
                        .register(registry);
    }

    /** A reader never waits for another's refresh, since it may hold a lock of the registry that the other needs. */
    private Reading current() {
        if (System.nanoTime() - readNanos >= FRESH_NANOS && lock.tryLock()) {
            try {
                refresh();
            } catch (ManagementException closed) {
                reading = Reading.NONE;
            } finally {
                lock.unlock();
            }
        }
        return reading;
    }
}
