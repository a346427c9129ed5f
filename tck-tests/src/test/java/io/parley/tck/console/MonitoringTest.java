package io.parley.tck.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.parley.broker.Broker;
import io.parley.broker.BrokerSettings;
import io.parley.broker.Management;
import io.parley.broker.management.Progress;
import io.parley.internal.broker.RunningBroker;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.server.console.Console;
import io.parley.server.metrics.BrokerMetrics;
import io.parley.testing.servers.DataFiles;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.lang.reflect.Proxy;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Metrics and health, which need no login. */
class MonitoringTest {
    @TempDir
    Path directory;

    /** The broker's thread waits for this whenever it reads its clock. */
    private volatile CompletableFuture<Void> unstuck = CompletableFuture.completedFuture(null);

    private Broker broker;
    private Console console;
    private Visitor visitor;
    private JMSContext jms;

    @BeforeEach
    void start() {
        broker = RunningBroker.open(BrokerSettings.in(directory), new Clock() {
            @Override
            public long millis() {
                return System.currentTimeMillis();
            }

            @Override
            public long nanos() {
                unstuck.join();
                return System.nanoTime();
            }
        });
        broker.listen(0);
        console = new Console(broker);
        visitor = new Visitor(console.listenBeside(broker.listeners().get(0)));
        jms = new ParleyConnectionFactory("parley:embedded:" + directory).createContext();
    }

    @AfterEach
    void stop() {
        unstuck.complete(null);
        jms.close();
        console.close();
        broker.close();
    }

    @Test
    void aScrapeCountsEachQueuesMessagesAndGroupsAndNamesNoGroup() throws Exception {
        send("orders", "secret-1", "secret-1", "secret-2", "secret-3", "secret-4");
        send("a \"b\" \\", "secret-5");
        jms.createProducer().send(jms.createTemporaryQueue(), "passing");
        broker.management().park("orders", "secret-4");

        HttpResponse<String> scrape = visitor.get("/metrics");

        assertThat(scrape.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/plain; version=0.0.4");
        assertThat(scrape.body().lines())
                .contains(
                        "parley_queue_depth{queue=\"orders\"} 5.0",
                        "parley_queue_groups{queue=\"orders\"} 4.0",
                        "parley_queue_groups_free{queue=\"orders\"} 3.0",
                        "parley_queue_groups_parked{queue=\"orders\"} 1.0",
                        "parley_queue_enqueued_total{queue=\"orders\"} 5.0",
                        "parley_queue_depth{queue=\"a \\\"b\\\" \\\\\"} 1.0",
                        "parley_connections 1.0",
                        "parley_short_of_disk 0.0");
        assertThat(scrape.body())
                .contains("parley_queue_oldest_age_seconds{", "parley_memory_used_bytes ", "jvm_memory_used_bytes{")
                .doesNotContain("secret", "temporary:");
    }

    @Test
    void aDamagedBodyParksItsGroupWhichHealthAndMetricsNameUntilItIsSkipped() throws Exception {
        Queue orders = jms.createQueue("orders");
        jms.createProducer().setProperty("JMSXGroupID", "unlucky").send(orders, "the damaged body");
        send("orders", "unlucky", "lucky");
        DataFiles.find(directory, "the damaged body").flip();
        try (JMSConsumer consumer = jms.createConsumer(orders)) {
            assertThat(consumer.receiveNoWait().getStringProperty("JMSXGroupID"))
                    .isEqualTo("lucky");
            assertThat(consumer.receiveNoWait()).isNull();
        }

        assertThat(broker.management().why("orders", "unlucky").explanation()).contains("damaged", "segment-");
        assertThat(visitor.get("/health").body())
                .isEqualTo(
                        "{\"status\":\"UP\",\"damagedGroups\":1,\"damaged\":[{\"queue\":\"orders\",\"group\":\"unlucky\"}]}\n");
        assertThat(visitor.raw("GET /health HTTP/1.1", "Host: another.example"))
                .contains("\"damagedGroups\":1")
                .doesNotContain("unlucky");
        assertThat(visitor.get("/metrics").body().lines())
                .contains(
                        "parley_groups_damaged 1.0",
                        "parley_damaged_group_depth{group=\"unlucky\",queue=\"orders\"} 2.0");

        stop();
        start();
        JMSConsumer consumer = jms.createConsumer(orders);
        assertThat(consumer.receiveNoWait()).isNull();
        assertThat(broker.management().skip("orders", "unlucky")).isTrue();
        assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("body");
        assertThat(broker.management().overview().damaged()).isEmpty();
    }

    @Test
    void metersComeAndGoWithTheirQueues() throws Exception {
        send("old", "group");
        assertThat(visitor.get("/metrics").body()).contains("queue=\"old\"");
        Progress.finish(after -> broker.management().deleteQueue("old", after));
        send("new", "group");
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(visitor.get("/metrics").body())
                        .contains("parley_queue_depth{queue=\"new\"} 1.0")
                        .doesNotContain("queue=\"old\""));
    }

    @Test
    void anyRegistryGetsAllItsValuesFromOneReading() {
        send("one", "group");
        send("two", "group", "group");
        List<String> calls = new ArrayList<>();
        Management counted = (Management) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Management.class}, (proxy, method, arguments) -> {
                    calls.add(method.getName());
                    return method.invoke(broker.management(), arguments);
                });
        MeterRegistry registry = new SimpleMeterRegistry();

        new BrokerMetrics(counted).bindTo(registry);
        registry.forEachMeter(meter -> meter.measure().forEach(measurement -> measurement.getValue()));

        assertThat(registry.get("parley.queue.depth")
                        .tag("queue", "two")
                        .gauge()
                        .value())
                .isEqualTo(2);
        // A stall between two meters would rightly cause another reading.
        assertThat(calls)
                .startsWith("cluster", "overview", "queues", "remoteBrokers", "configuration")
                .hasSizeLessThanOrEqualTo(10);
        assertThat(registry.getMeters()).extracting(Meter::getId).hasSizeGreaterThan(30);
    }

    @Test
    void aBrokerThatIsStuckIsAliveButNotReady() throws Exception {
        unstuck = new CompletableFuture<>();
        HttpResponse<String> readiness = visitor.get("/health/ready");
        assertThat(readiness.statusCode()).isEqualTo(503);
        assertThat(readiness.body()).contains("DOWN", "has not answered");
        assertThat(visitor.get("/health/live").statusCode()).isEqualTo(200);

        unstuck.complete(null);
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(visitor.get("/health").body()).isEqualTo("{\"status\":\"UP\"}\n"));
    }

    @Test
    void aBrokerThatHasStoppedIsNeitherAliveNorReady() throws Exception {
        jms.close();
        broker.close();
        for (String path : List.of("/health", "/health/live", "/health/ready", "/metrics")) {
            assertThat(visitor.get(path).statusCode()).as(path).isEqualTo(503);
        }
    }

    private void send(String queue, String... groups) {
        for (String group : groups) {
            jms.createProducer().setProperty("JMSXGroupID", group).send(jms.createQueue(queue), "body");
        }
    }
}
