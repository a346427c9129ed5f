package io.parley.benchmarks.studies;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.harness.Place;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Sandbox;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures disk use and pauses while compaction has to keep copying: every segment is left partly live. */
@Command(
        name = "steady-load",
        description = "Passes messages through at full speed, while some stay for long, and watches disk and pauses.",
        showDefaultValues = true)
public final class SteadyLoad implements Callable<Integer> {
    private static final String QUICK = "quick";
    private static final String SLOW = "slow";
    private static final int QUICK_A_COMMIT = 16;
    private static final int SLOW_A_COMMIT = 4;
    private static final int COMMITS_A_LOOK = 100;

    @Option(names = "--live", description = "How many messages of 1 KiB stay in the slow queue.")
    int live = 500_000;

    @Option(names = "--messages", description = "How many are sent in the measured part, a fifth to the slow queue.")
    int messages = 10_000_000;

    @Mixin
    Place place = new Place();

    /** A queue whose messages are checked to come back in order. */
    private static final class Line {
        private final Client client;
        private final MessageProducer producer;
        private final MessageConsumer consumer;
        private int sent;
        private int received;

        Line(Client client, String queue) throws JMSException {
            this.client = client;
            producer = client.producer(queue);
            consumer = client.consumer(queue);
        }

        /** Receives all but so many, and then sends more. */
        void pass(int kept, int more) throws JMSException {
            for (; sent - received > kept; received++) {
                Message message = consumer.receive(Client.STALL_MILLIS);
                Client.expect(message == null ? -1 : Client.read(message), received);
            }
            for (int left = more; left > 0; left--) {
                producer.send(client.message(sent++));
            }
        }
    }

    @Override
    public Integer call() throws Exception {
        if (live < 1 || messages < 1) {
            System.err.println("--live and --messages must be positive");
            return CommandLine.ExitCode.USAGE;
        }
        Sandbox sandbox = place.sandbox();
        ConnectionFactory factory = new Parley().start("defaults", sandbox).usual();
        Histogram micros = new Histogram(3);
        long mostDiskBytes = 0;
        try (Client client = Client.open(factory)) {
            Line quick = new Line(client, QUICK);
            Line slow = new Line(client, SLOW);
            client.connection().start();
            int firstMeasured = live / SLOW_A_COMMIT;
            for (int commit = 0; commit <= firstMeasured + messages / (QUICK_A_COMMIT + SLOW_A_COMMIT); commit++) {
                long start = System.nanoTime();
                quick.pass(0, QUICK_A_COMMIT);
                slow.pass(live, SLOW_A_COMMIT);
                client.session().commit();
                if (commit >= firstMeasured) {
                    micros.recordValue((System.nanoTime() - start) / 1000);
                    mostDiskBytes = Math.max(mostDiskBytes, commit % COMMITS_A_LOOK == 0 ? sandbox.diskBytes() : 0);
                }
            }
        }
        System.out.printf(
                Locale.ROOT,
                "With %,d MiB of bodies live, the most disk in use is %,d MiB%n"
                        + "%,d transactions take %.2f ms at the median, %.1f ms at the 99.9th percentile and %.1f ms at most%n",
                ((long) live * Client.BODY_BYTES) >> 20,
                mostDiskBytes >> 20,
                micros.getTotalCount(),
                micros.getValueAtPercentile(50) / 1e3,
                micros.getValueAtPercentile(99.9) / 1e3,
                micros.getMaxValue() / 1e3);
        return CommandLine.ExitCode.OK;
    }
}
