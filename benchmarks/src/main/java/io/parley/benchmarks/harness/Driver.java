package io.parley.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.providers.Factories;
import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Link;
import io.parley.benchmarks.providers.Provider;
import io.parley.benchmarks.providers.Sandbox;
import io.parley.benchmarks.workloads.Deliveries;
import io.parley.benchmarks.workloads.Waiting;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * The JVM of one broker's clients. It starts the broker, and then does what each line of its input asks. So no provider
 * shares a heap or compiled code with another, and one that hangs can be ended.
 */
public final class Driver {
    /** Begins a line of figures. A profiler or a broker may print other lines. */
    static final String DONE = "driver done:";

    static final String FAILED = "driver failed:";

    static final String FIRST_MESSAGE = "first-message";

    private interface Handler {
        List<Double> answer(String[] request) throws Exception;
    }

    private Driver() {}

    /** Takes the provider, the set-up, the link, a directory, and any arguments for the broker's JVM. */
    public static void main(String[] arguments) {
        try {
            List<String> brokerJvm = List.of(arguments).subList(4, arguments.length);
            Sandbox sandbox = new Sandbox(Path.of(arguments[3]), brokerJvm, Map.of());
            Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
            Handler handler = start(arguments[0], arguments[1], Link.valueOf(arguments[2]), sandbox);
            System.out.println(DONE);
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                List<Double> figures = handler.answer(line.split(" ", -1));
                System.out.println(
                        DONE + figures.stream().map(figure -> " " + figure).collect(Collectors.joining()));
            }
            System.exit(0);
        } catch (Exception e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            if (cause instanceof UnsupportedOperationException) {
                System.out.println(FAILED + " not supported");
            } else {
                LoggerFactory.getLogger(Driver.class).error("A run failed", e);
                System.out.println(FAILED + " failed: " + cause);
            }
            System.exit(1);
        }
    }

    private static Handler start(String name, String setUp, Link link, Sandbox sandbox) throws Exception {
        Map<String, Row> rows = Suite.allRows().collect(Collectors.toMap(Row::name, row -> row));
        if (name.equals(Floor.NAME)) {
            Floor floor = new Floor(link, sandbox);
            return request -> {
                Row row = requireNonNull(rows.get(request[1]));
                return List.of(floor.run(requireNonNull(row.floorWork()), Integer.parseInt(request[2])));
            };
        }
        Provider provider = Provider.named(name);
        long launchNanos = System.nanoTime();
        Factories factories = provider.start(setUp, link, sandbox);
        long nanosToStart = System.nanoTime() - launchNanos;
        return request -> {
            if (request[0].equals(FIRST_MESSAGE)) {
                return List.of((nanosToStart + nanosToPassOne(factories.usual())) / 1e9);
            }
            int count = Integer.parseInt(request[2]);
            if (request[0].equals("idle")) {
                return List.of(Waiting.cost(factories, sandbox, count, Duration.parse(request[1])));
            }
            Row row = requireNonNull(rows.get(request[1]));
            if (request[0].equals("latency")) {
                Histogram nanos =
                        new Deliveries().latencies(factories, row.sessions(), count, Double.parseDouble(request[3]));
                return List.of(nanos.getValueAtPercentile(50) / 1e6, nanos.getValueAtPercentile(99) / 1e6);
            }
            return List.of(row.workload().run(factories, row.sessions(), count));
        };
    }

    private static long nanosToPassOne(ConnectionFactory factory) throws JMSException {
        long startNanos = System.nanoTime();
        try (Client client = Client.open(factory)) {
            client.producer("first").send(client.message(0));
            client.settle();
            client.connection().start();
            Client.expect(Client.read(Client.next(client.consumer("first"))), 0);
            client.settle();
            return System.nanoTime() - startNanos;
        }
    }
}
