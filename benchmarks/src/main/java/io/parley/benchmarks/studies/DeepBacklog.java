package io.parley.benchmarks.studies;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.harness.Place;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Sandbox;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures what a very deep backlog costs in memory, in restart time and in speed. */
@Command(
        name = "deep-backlog",
        description = "Fills a queue, kills the broker, starts it again, and drains the queue.",
        showDefaultValues = true)
public final class DeepBacklog implements Callable<Integer> {
    private static final String QUEUE = "backlog";
    private static final int MESSAGES_A_GROUP = 10;
    private static final int SHALLOW_MESSAGES = 100_000;
    private static final int SHALLOW_RUNS = 7;
    private static final int SETTLING_SECONDS = 5;

    @Option(names = "--messages", description = "How many of 1 KiB, ten to a group.")
    int messages = 10_000_000;

    @Mixin
    Place place = new Place();

    @Override
    public Integer call() throws Exception {
        if (messages < MESSAGES_A_GROUP) {
            System.err.println("--messages must be at least " + MESSAGES_A_GROUP);
            return CommandLine.ExitCode.USAGE;
        }
        Sandbox sandbox = place.sandbox("-Xmx1000m", "-XX:MaxDirectMemorySize=24m");
        ConnectionFactory factory = start(sandbox);
        double shallow = shallowRate(factory);
        print("A backlog of %,d drains at %,.0f a second", SHALLOW_MESSAGES, shallow);

        long empty = sandbox.liveHeapBytes();
        double filling = fill(factory, messages);
        print("%,d are sent at %,.0f a second, and take %,d MiB of disk", messages, filling, sandbox.diskBytes() >> 20);
        long live = sandbox.liveHeapBytes();
        print("The live heap is %,d MiB, or %,d bytes a message", live >> 20, (live - empty) / messages);

        sandbox.kill();
        long killed = System.nanoTime();
        factory = start(sandbox);
        receiveWithoutCommitting(factory);
        print("A message is received %.1f s after a kill", (System.nanoTime() - killed) / 1e9);

        double deep = drain(factory, messages);
        print("They drain at %,.0f a second, %.2f of the shallow rate", deep, deep / shallow);
        TimeUnit.SECONDS.sleep(SETTLING_SECONDS);
        print("After %d s, %,d MiB of disk is in use", SETTLING_SECONDS, sandbox.diskBytes() >> 20);
        return CommandLine.ExitCode.OK;
    }

    private static ConnectionFactory start(Sandbox sandbox) throws Exception {
        return new Parley().start("defaults", sandbox).usual();
    }

    /** The median, so that the first runs serve as a warm-up. */
    private static double shallowRate(ConnectionFactory factory) throws JMSException {
        double[] rates = new double[SHALLOW_RUNS];
        for (int run = 0; run < rates.length; run++) {
            fill(factory, SHALLOW_MESSAGES);
            rates[run] = drain(factory, SHALLOW_MESSAGES);
        }
        Arrays.sort(rates);
        return rates[rates.length / 2];
    }

    private static double fill(ConnectionFactory factory, int count) throws JMSException {
        long start = System.nanoTime();
        Backlog.load(
                factory,
                QUEUE,
                0,
                count,
                (client, number) -> Client.group(client.message(number), number, count / MESSAGES_A_GROUP));
        return count * 1e9 / (System.nanoTime() - start);
    }

    private static double drain(ConnectionFactory factory, int count) throws JMSException {
        long start = System.nanoTime();
        Backlog.drain(factory, QUEUE, count, count / MESSAGES_A_GROUP);
        return count * 1e9 / (System.nanoTime() - start - TimeUnit.MILLISECONDS.toNanos(Backlog.LAST_LOOK_MILLIS));
    }

    private static void receiveWithoutCommitting(ConnectionFactory factory) throws JMSException {
        try (Client client = Client.open(factory)) {
            MessageConsumer consumer = client.consumer(QUEUE);
            client.connection().start();
            if (consumer.receive(Client.STALL_MILLIS) == null) {
                throw new IllegalStateException("No message came after the restart");
            }
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
