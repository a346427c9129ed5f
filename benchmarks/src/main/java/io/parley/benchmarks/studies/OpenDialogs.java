package io.parley.benchmarks.studies;

import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.harness.Place;
import io.parley.benchmarks.providers.Parley;
import io.parley.benchmarks.providers.Sandbox;
import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures what open dialogs cost the broker in memory. */
@Command(
        name = "open-dialogs",
        description = "Opens dialogs, each with a timer and a first message, and reports the broker's live heap.",
        showDefaultValues = true)
public final class OpenDialogs implements Callable<Integer> {
    private static final int BATCH = 500;

    @Option(names = "--dialogs", description = "How many to open.")
    int dialogs = 1_000_000;

    @Mixin
    Place place = new Place();

    @Override
    public Integer call() throws Exception {
        if (dialogs < 1) {
            System.err.println("--dialogs must be positive");
            return CommandLine.ExitCode.USAGE;
        }
        Sandbox sandbox = place.sandbox("-Xmx2g");
        try (JMSContext jms =
                new Parley().start("defaults", sandbox).usual().createContext(JMSContext.SESSION_TRANSACTED)) {
            long empty = sandbox.liveHeapBytes();
            open(jms);
            report("with each first message waiting", sandbox.liveHeapBytes(), empty);
            receive(jms);
            report("with each first message received", sandbox.liveHeapBytes(), empty);
        }
        return CommandLine.ExitCode.OK;
    }

    private void open(JMSContext jms) {
        Conversations conversations = Conversations.of(jms);
        conversations.declareService("initiator");
        conversations.declareService("target");
        inBatches(jms, () -> {
            Dialog dialog = conversations.dialog("initiator", "target").begin();
            jms.createProducer().send(dialog, "hello");
            dialog.setTimer(Duration.ofDays(1));
        });
    }

    private void receive(JMSContext jms) {
        JMSConsumer consumer = jms.createConsumer(jms.createQueue("target"));
        inBatches(jms, () -> {
            if (consumer.receive(Client.STALL_MILLIS) == null) {
                throw new IllegalStateException("A dialog's first message did not come");
            }
        });
    }

    private void inBatches(JMSContext jms, Runnable step) {
        for (int count = 1; count <= dialogs; count++) {
            step.run();
            if (count % BATCH == 0 || count == dialogs) {
                jms.commit();
            }
        }
    }

    private void report(String when, long live, long empty) {
        System.out.printf(
                Locale.ROOT,
                "%,d dialogs, %s: %,d MiB live, %,d bytes a dialog%n",
                dialogs,
                when,
                live >> 20,
                (live - empty) / dialogs);
    }
}
