package io.parley.benchmarks.studies;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.harness.Place;
import io.parley.benchmarks.providers.Factories;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Sandbox;
import io.parley.benchmarks.report.Figures;
import io.parley.benchmarks.workloads.loop.Loop;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the loop on one broker in pairs of runs, one with a console open and one without. */
@Command(
        name = "console",
        description = "Reports how much slower the loop is while the console's first page is open.",
        showDefaultValues = true,
        sortOptions = false)
public final class ConsoleCost implements Callable<Integer> {
    private static final int MESSAGES_A_COMMIT = 500;

    @Option(names = "--pairs", description = "Pairs of runs, of whose ratios the median counts.")
    int pairs = 15;

    @Option(names = "--warm-up-pairs", description = "Pairs before those, which do not count.")
    int warmUpPairs = 3;

    @Option(names = "--sessions", description = "How many run the loop.")
    int sessions = 8;

    @Option(names = "--operations", description = "Transactions in a run.")
    int operations = 50_000;

    @Option(names = "--queues", description = "Other queues, which the page lists too.")
    int queues;

    @Option(names = "--groups", description = "Groups of one message that wait in each of those.")
    int groups = 1;

    @Mixin
    Place place = new Place();

    private final SplittableRandom random = new SplittableRandom(1);
    private Duration pause = Duration.ZERO;
    private int refreshes;

    @Override
    public Integer call() throws Exception {
        if (pairs < 1 || sessions < 1 || operations < 100 || groups < 1 || queues < 0 || warmUpPairs < 0) {
            System.err.println("--pairs, --sessions and --groups must be positive, and --operations at least 100");
            return CommandLine.ExitCode.USAGE;
        }
        Sandbox sandbox = place.sandbox();
        Factories factories = new Parley().start("defaults", sandbox);
        fillOtherQueues(factories);
        ConsolePage page = new ConsolePage(sandbox.output());
        pause = page.refresh();
        double[] ratios = new double[pairs];
        for (int pair = -warmUpPairs; pair < pairs; pair++) {
            // Each goes first in turn, so that a drift favours neither.
            boolean openFirst = pair % 2 == 0;
            double first = openFirst ? runWatched(factories, page) : run(factories);
            double second = openFirst ? run(factories) : runWatched(factories, page);
            double open = openFirst ? first : second;
            double closed = openFirst ? second : first;
            System.err.println("Open " + Figures.rate(open) + ", closed " + Figures.rate(closed));
            if (pair >= 0) {
                ratios[pair] = open / closed;
            } else {
                refreshes = 0;
            }
        }
        Arrays.sort(ratios);
        System.out.printf(
                Locale.ROOT,
                "With a console open, the loop runs at %.1f%% of its rate without: the median of %d pairs, whose middle"
                        + " half is from %.1f%% to %.1f%%.%nThe page refreshed %d times, with pauses of %d ms.%n",
                50 * (ratios[(pairs - 1) / 2] + ratios[pairs / 2]),
                pairs,
                100 * ratios[pairs / 4],
                100 * ratios[pairs - 1 - pairs / 4],
                refreshes,
                pause.toMillis());
        return CommandLine.ExitCode.OK;
    }

    private double run(Factories factories) throws Exception {
        return Loop.USUAL.run(factories, sessions, operations);
    }

    /** The page is at a random point of its pause when the run begins, as one that was already open would be. */
    private double runWatched(Factories factories, ConsolePage page) throws Exception {
        CountDownLatch finished = new CountDownLatch(1);
        FutureTask<Void> watching = new FutureTask<>(() -> {
            long millis = random.nextLong(pause.toMillis());
            while (!finished.await(millis, TimeUnit.MILLISECONDS)) {
                pause = page.refresh();
                millis = pause.toMillis();
                refreshes++;
            }
            return null;
        });
        new Thread(watching, "console-page").start();
        double rate;
        try {
            rate = run(factories);
        } finally {
            finished.countDown();
        }
        watching.get();
        return rate;
    }

    private void fillOtherQueues(Factories factories) throws JMSException {
        try (Client client = Client.open(factories.usual())) {
            for (int queue = 0; queue < queues; queue++) {
                try (MessageProducer producer = client.producer("other-" + queue)) {
                    for (int group = 1; group <= groups; group++) {
                        Message message = client.session().createMessage();
                        message.setStringProperty("JMSXGroupID", "group-" + group);
                        producer.send(message);
                        if (group % MESSAGES_A_COMMIT == 0 || group == groups) {
                            client.session().commit();
                        }
                    }
                }
            }
        }
    }
}
