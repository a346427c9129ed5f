package io.parley.benchmarks.harness;

import static io.parley.benchmarks.workloads.loop.Loop.USUAL;

import io.parley.benchmarks.providers.Artemis;
import io.parley.benchmarks.providers.Floor;
import io.parley.benchmarks.providers.Link;
import io.parley.benchmarks.providers.RabbitMq;
import io.parley.benchmarks.workloads.ConnectionSetUp;
import io.parley.benchmarks.workloads.Delayed;
import io.parley.benchmarks.workloads.Deliveries;
import io.parley.benchmarks.workloads.Listeners;
import io.parley.benchmarks.workloads.Receives;
import io.parley.benchmarks.workloads.Replicated;
import io.parley.benchmarks.workloads.RequestReply;
import io.parley.benchmarks.workloads.Selectors;
import io.parley.benchmarks.workloads.Sends;
import io.parley.benchmarks.workloads.Streaming;
import io.parley.benchmarks.workloads.WholeDialog;
import io.parley.benchmarks.workloads.Wildcards;
import io.parley.benchmarks.workloads.Workload;
import io.parley.benchmarks.workloads.loop.Api;
import io.parley.benchmarks.workloads.loop.Loop;
import io.parley.benchmarks.workloads.loop.ProcessorLoop;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;

/** Every row, in four sets. */
public enum Suite {
    /** The headline figures. */
    MAIN,
    /** Other inputs, and other ways to the same loop. */
    WIDE,
    /** The other features. */
    MORE,
    /** The loop on three nodes, against Artemis's primary and backup, and against three nodes of RabbitMQ. */
    CLUSTER;

    private static final int MILLION = 1_000_000;

    public static Stream<Row> allRows() {
        return Arrays.stream(values()).flatMap(suite -> suite.rows().stream());
    }

    public static Row row(String name) {
        return allRows()
                .filter(row -> row.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException(
                        "choose from " + allRows().map(Row::name).toList()));
    }

    public List<Row> rows() {
        return switch (this) {
            case MAIN -> headline();
            case WIDE -> wide();
            case MORE -> more();
            // The fewest sessions first: their many small rounds of replication warm that code up soonest.
            case CLUSTER ->
                List.of(
                        cluster(1, false),
                        cluster(8, false).goal(Artemis.NAME, 1.5).goal(RabbitMq.NAME, 3),
                        cluster(64, false).goal(Artemis.NAME, 2).goal(RabbitMq.NAME, 3),
                        cluster(1, true),
                        cluster(8, true),
                        cluster(64, true));
        };
    }

    private static List<Row> headline() {
        return List.of(
                Row.of("loop-8", "Loop, 8 sessions", USUAL, 8).goal(3.5).floor(1),
                Row.of("loop-64", "Loop, 64 sessions", USUAL, 64).goal(3).floor(1),
                Row.of("loop-1", "Loop, 1 session", USUAL, 1).goal(3).floor(1),
                Row.of("embedded", "Loop, 8 sessions, embedded", USUAL, 8)
                        .at(Link.EMBEDDED, 0)
                        .goal(4),
                Row.of("xa", "Loop, 8 sessions, two-phase XA", USUAL.through(Api.TWO_PHASE), 8)
                        .goal(4)
                        .floor(2),
                Row.of("slow-sync-64", "Loop, 64 sessions, 1 ms syncs", USUAL, 64)
                        .at(Link.TCP, 1000)
                        .goal(2)
                        .floor(1),
                Row.of("slow-sync-8", "Loop, 8 sessions, 1 ms syncs", USUAL, 8)
                        .at(Link.TCP, 1000)
                        .goal(1.5)
                        .floor(1),
                Row.of(
                                "slow-handlers",
                                "Loop, 8 sessions, 40 groups, slow handlers",
                                USUAL.inGroups(40).withSlowHandlers(),
                                8)
                        .goal(1.4),
                Row.of("send-1", "Single sends, 1 producer", new Sends(1), 1)
                        .goal(3)
                        .floor(1),
                Row.of("send-8", "Single sends, 8 producers", new Sends(1), 8)
                        .goal(3)
                        .floor(1),
                Row.of("send-batches", "Sends in transactions of 100, 2 producers", new Sends(100), 2)
                        .goal(4.5)
                        .floor(Floor.Work.sends(2, 100)),
                Row.of("receive-batches", "One consumer, transactions of 100", new Receives(100), 1)
                        .goal(3.5)
                        .floor(Floor.Work.receives(1, 100)),
                Row.of("request-reply", "Request and reply, each leg committed", new RequestReply(), 1)
                        .goal(2.5)
                        .floor(2));
    }

    /** The largest come last, so that what they leave in a broker's memory slows no other row. */
    private static List<Row> wide() {
        Loop small = USUAL.withBodies(100);
        return List.of(
                Row.of("bodies-100", "Loop, 100 B bodies", small, 8),
                Row.of(
                                "bodies-64k",
                                "Loop, 64 KiB bodies, 100 groups",
                                USUAL.withBodies(64 << 10).inGroups(100),
                                8)
                        .goal(2)
                        .floor(Floor.Work.bodies(8, 64 << 10)),
                Row.of(
                                "bodies-10m",
                                "Loop, 10 MiB bodies, 2 sessions and groups",
                                USUAL.withBodies(10 << 20).inGroups(2),
                                2)
                        .goal(1.5)
                        .floor(Floor.Work.bodies(2, 10 << 20)),
                Row.of("one-group", "Loop, 1 group", USUAL.inGroups(1), 8)
                        .goal(3)
                        .floor(Floor.Work.commits(1, 1)),
                Row.of("context", "Loop through JMSContext", USUAL.through(Api.CONTEXT), 8),
                Row.of("spring", "Loop through Spring", USUAL.through(Api.SPRING), 8),
                Row.of(
                        "shared-connection",
                        "Loop, 8 sessions on one connection",
                        USUAL.through(Api.SHARED_CONNECTION),
                        8),
                Row.of("tls", "Loop over TLS", USUAL, 8).at(Link.TLS, 0),
                Row.of("topic-100", "Topic, 100 subscribers, 100 a commit", new Streaming("wide", true, true), 100),
                Row.of("connections", "Loop, 1,000 connections", USUAL, 1000).once(50_000),
                Row.of("queues", "Loop in listeners, 1,000 queues", USUAL.overQueues(1000), 8)
                        .once(50_000),
                Row.of("deep-selectors", "Selectors for the last tenth of %,d", new Selectors(0.9), 8)
                        .goal(2)
                        .floor(1)
                        .once(100_000),
                Row.of("million-groups", "Loop, %,d groups, 100 B bodies", small.inGroups(Loop.A_GROUP_EACH), 8)
                        .once(MILLION),
                Row.of("million-delayed", "%,d delayed messages of 100 B", new Delayed(small.body()), 1)
                        .once(MILLION));
    }

    private static List<Row> more() {
        Workload fleeting = new Streaming("fleeting", true, false);
        Workload lasting = new Streaming("lasting", true, true);
        return List.of(
                Row.of("listeners", "Loop in listeners, 8 sessions", USUAL.through(Api.LISTENERS), 8),
                Row.of("processor", "Loop in a processor, 8 readers", new ProcessorLoop(), 8),
                Row.of("request-reply-8", "Request and reply, 8 pairs", new RequestReply(), 8),
                Row.of("dialog", "A whole dialog, 1 pair", new WholeDialog(), 1),
                Row.of("dialog-8", "A whole dialog, 8 pairs", new WholeDialog(), 8),
                Row.of("delivery-1", "Single sends to a listener, 1 pair", new Deliveries(), 1),
                Row.of("delivery-8", "Single sends to a listener, 8 pairs", new Deliveries(), 8),
                Row.of("selectors", "Disjoint selectors on one queue, 8 sessions", new Selectors(0), 8)
                        .goal(2),
                listener("listener-transacted", "transacted", Session.SESSION_TRANSACTED, false),
                listener("listener-dups-ok", "DUPS_OK", Session.DUPS_OK_ACKNOWLEDGE, false),
                listener("listener-auto", "AUTO, peers waiting for the disk", Session.AUTO_ACKNOWLEDGE, true),
                listener("listener-auto-peer-not-waiting", "AUTO, peers not waiting", Session.AUTO_ACKNOWLEDGE, false)
                        .goal(1.5),
                // Artemis syncs the acknowledgements one by one after the run, and closing waits for them all.
                Row.of(
                                "listener-auto-slow-sync",
                                "Listener, AUTO, 1 ms syncs",
                                new Listeners("slow-sync", Session.AUTO_ACKNOWLEDGE, false, 5000),
                                1)
                        .at(Link.TCP, 1000),
                Row.of(
                        "queue-non-persistent",
                        "Non-persistent sends to a queue",
                        new Streaming("stream", false, false),
                        1),
                Row.of("topic-non-persistent-1", "Topic, non-persistent, 1 subscriber", fleeting, 1),
                Row.of("topic-non-persistent-10", "Topic, non-persistent, 10 subscribers", fleeting, 10),
                Row.of("topic-1", "Topic, 1 subscriber, 100 a commit", lasting, 1),
                Row.of("topic-10", "Topic, 10 subscribers, 100 a commit", lasting, 10),
                Row.of("wildcard-10", "Wildcards, 10 subscribers, 100 a commit", new Wildcards(0), 10)
                        .goal(2),
                Row.of(
                                "wildcard-unmatched",
                                "Wildcards, 1 subscriber and 1,000 that match nothing",
                                new Wildcards(1000),
                                1)
                        .goal(2),
                Row.of("deduplicated-1", "Single sends with de-duplication, 1 producer", new Sends(1, true), 1)
                        .goal(2),
                Row.of("deduplicated-8", "Single sends with de-duplication, 8 producers", new Sends(1, true), 8)
                        .goal(2),
                Row.of(
                                "deduplicated-batches",
                                "Sends with de-duplication, 100 a commit, 2 producers",
                                new Sends(100, true),
                                2)
                        .goal(2),
                Row.of("connection-set-up", "Connections opened, used and closed", new ConnectionSetUp(), 1));
    }

    private static Row cluster(int sessions, boolean slowSyncs) {
        String title =
                "Cluster, " + sessions + (sessions == 1 ? " session" : " sessions") + (slowSyncs ? ", 1 ms syncs" : "");
        return Row.of(
                        (slowSyncs ? "cluster-slow-sync-" : "cluster-") + sessions,
                        title,
                        new Replicated(USUAL),
                        sessions)
                .at(Link.CLUSTER, slowSyncs ? 1000 : 0)
                .floor(1)
                .goal(Artemis.NAME, 1)
                .goal(RabbitMq.NAME, 1);
    }

    private static Row listener(String name, String mode, int sessionMode, boolean waits) {
        return Row.of(name, "Listener, " + mode, new Listeners(name, sessionMode, waits, Workload.MOST_OPERATIONS), 1);
    }
}
