package io.parley.internal.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Contract;
import io.parley.catalog.MessageType;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.OfferItem;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.testing.Seeds;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Three engines that route to each other, through delays, lost links, stalled disks, power cuts and compaction. */
class RoutedEnginesTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final Address ORDERS = Address.queue("orders");
    private static final Address DEAD_LETTERS = Address.queue(QueuePolicy.DEFAULT.deadLetterQueue());

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void nothingIsLostRepeatedOrReorderedAndNoSideIsLeftOpen() {
        Seeds.run(RoutedEnginesTest.class, 25, seed -> new Run(new Random(seed * 0x9E3779B97F4A7C15L)).run());
    }

    /** These are part of the format, since stored groups would be split if they changed. */
    @Test
    void aGroupKeepsItsHomeInEveryRelease() {
        assertThat(Stream.of("a", "customer-7", "\u03bb", "parley:joins:customer-7")
                        .map(group -> Route.homeOf(group, 30)))
                .containsExactly(5, 29, 2, 29);
    }

    @Test
    void aRestoredSenderIsStoppedAlthoughItsNewMessagesHaveTheOldIds() {
        Pair pair = new Pair();
        pair.send(1);
        pair.network.settle();
        FaultyJournal backup = pair.backUp(pair.near);
        pair.send(2);
        pair.network.settle();

        pair.near.restartFrom(backup);
        pair.send(5);
        pair.network.settle();

        assertThat(pair.near.statusOf("far").lastError().orElseThrow()).contains("This broker", "restored");
        assertThat(pair.depths()).containsExactly(5L, 3L);
        pair.reset();
        assertThat(pair.depths()).containsExactly(0L, 8L);
    }

    @Test
    void aRestoredReceiverIsReported() {
        Pair pair = new Pair();
        pair.send(1);
        pair.network.settle();
        FaultyJournal backup = pair.backUp(pair.far);
        pair.send(2);
        pair.network.settle();

        pair.far.restartFrom(backup);
        pair.send(4);
        pair.network.settle();

        assertThat(pair.near.statusOf("far").lastError().orElseThrow()).contains("The other broker", "restored");
        assertThat(pair.depths()).containsExactly(4L, 1L);
        pair.reset();
        assertThat(pair.depths()).containsExactly(0L, 5L);
        assertThat(pair.far.remotes()).hasSize(1);
    }

    @Test
    void aCopyOfTheSenderDoesNotTakeTheOriginalsMessagesForItsOwn() {
        Pair pair = new Pair();
        pair.send(1);
        pair.network.settle();
        FaultyJournal original = pair.backUp(pair.near);
        // This one has sent three, of which none arrives.
        pair.send(3);
        pair.near.rig.tick();
        FaultyJournal copy = pair.backUp(pair.near);
        pair.far.losePower();
        pair.near.restartFrom(original);
        pair.send(2);
        pair.network.settle();

        pair.near.restartFrom(copy);
        pair.network.settle();

        assertThat(pair.near.statusOf("far").lastError().orElseThrow()).contains("This broker", "copied");
        assertThat(pair.depths()).containsExactly(3L, 3L);
    }

    @Test
    void aFullReceiverHoldsTheSenderBackAndLosesNothing() {
        Pair pair = new Pair();
        pair.network.settle();
        long capacity = pair.far.rig.journal.capacityBytes;
        pair.far.rig.journal.capacityBytes = 0;
        pair.send(3);
        for (int round = 0; round < 4; round++) {
            pair.network.settle();
        }

        assertThat(pair.near.statusOf("far").lastError().orElseThrow()).contains("short of");
        assertThat(pair.depths()).containsExactly(3L, 0L);
        pair.far.rig.journal.capacityBytes = capacity;
        pair.network.settle();
        assertThat(pair.depths()).containsExactly(0L, 3L);
    }

    @Test
    void aDamagedMessageBecomesADeadLetterAndTheOthersGoOn() {
        Pair pair = new Pair();
        pair.send(3);
        pair.near.rig.journal.damaged = payload -> Arrays.equals(payload, Rig.content("m1", 4));
        pair.network.settle();

        assertThat(pair.depths()).containsExactly(0L, 2L);
        assertThat(depthOf(pair.near, DEAD_LETTERS)).isEqualTo(1);
    }

    private static long depthOf(RigNetwork.Node node, Address queue) {
        return node.rig.operate(operations -> operations.queues.status(queue).isEmpty()
                ? 0
                : operations.queues.details(queue).depth());
    }

    private static Action order(String id, String group) {
        return new OutgoingMessage(ORDERS, group, 4, true, 0, 0, Rig.content(id, 4));
    }

    /** One broker that forwards everything to another. */
    private static final class Pair {
        final RigNetwork network = new RigNetwork(new Random(1));
        final RigNetwork.Node far = network.add("far", new FaultyJournal(), RouteSettings.NONE);
        final RigNetwork.Node near = network.add(
                "near",
                new FaultyJournal(),
                new RouteSettings(Set.of("far"), List.of(new Route("orders", List.of("far")))));

        void send(int count) {
            Rig.Caller sender = near.rig.connect().open(true);
            IntStream.range(0, count).forEach(number -> sender.commit(order("m" + number, null)));
        }

        FaultyJournal backUp(RigNetwork.Node node) {
            return node.rig.journal.upTo(node.rig.journal.end());
        }

        void reset() {
            near.rig.operate(operations -> operations.routes.reset("far"));
            network.settle();
        }

        /** What waits, and what has arrived. */
        List<Long> depths() {
            return List.of(near.statusOf("far").depth(), depthOf(far, ORDERS));
        }
    }

    /** Each broker sends to groups, and asks a service three questions in each dialog. Some dialogs are refused. */
    private static final class Run {
        private final Random random;
        private final RigNetwork network;

        /** What has been sent in each line that must keep its order, and has not yet been received. */
        private final Map<String, Deque<String>> expected = new TreeMap<>();

        private final Map<String, String> homes = new HashMap<>();
        private final Map<Rig, Map<Address, Rig.Caller>> consumers = new HashMap<>();
        private int number;
        private int refusedMessages;

        Run(Random random) {
            this.random = random;
            network = new RigNetwork(random);
            for (String name : NAMES) {
                List<String> to = NAMES.stream()
                        .map(other -> other.equals(name) ? Route.LOCAL : other)
                        .toList();
                List<String> others =
                        NAMES.stream().filter(other -> !other.equals(name)).toList();
                List<Route> routes =
                        List.of(new Route("orders", to), new Route("server", to), new Route("nobody", others));
                RigNetwork.Node node = network.add(
                        name,
                        new FaultyJournal(random.nextBoolean() ? 4 << 10 : 1 << 20),
                        new RouteSettings(Set.copyOf(others), routes));
                node.rig.operate(operations -> operations.declare(Rights.ALL, Service.named("client")));
                node.rig.operate(operations -> operations.declare(Rights.ALL, Service.named("server")));
            }
        }

        void run() {
            for (int step = 0; step < 1500; step++) {
                RigNetwork.Node node = network.nodes.get(NAMES.get(random.nextInt(NAMES.size())));
                int choice = random.nextInt(200);
                if (choice < 120) {
                    network.deliverOne();
                } else if (choice < 160 && node.rig.syncs) {
                    work(node);
                } else if (choice < 175) {
                    node.sync();
                    node.rig.pass(random.nextInt(30));
                } else if (choice < 185) {
                    network.dial();
                } else if (choice < 193) {
                    node.stallDisk();
                } else if (choice < 197) {
                    network.cutOne();
                } else {
                    node.losePower();
                }
            }
            for (int round = 0; round < 6; round++) {
                network.settle();
                for (RigNetwork.Node node : network.nodes.values()) {
                    Stream.of("orders", "server", "client").forEach(queue -> receive(node, Address.queue(queue)));
                }
            }
            check();
        }

        private void check() {
            assertThat(homes).isNotEmpty();
            assertThat(expected)
                    .allSatisfy((line, left) -> assertThat(left).as(line).isEmpty());
            long deadLetters = 0;
            for (RigNetwork.Node node : network.nodes.values()) {
                node.restartFrom(node.rig.journal.upTo(node.rig.journal.end()));
                assertThat(node.remotes())
                        .allSatisfy(remote -> assertThat(remote.depth() + remote.dialogs())
                                .as("%s", remote)
                                .isZero());
                // A service cannot be dropped while a dialog uses it.
                node.rig.operate(operations -> operations.drop(Rights.ALL, Service.named("client")));
                node.rig.operate(operations -> operations.drop(Rights.ALL, Service.named("server")));
                deadLetters += depthOf(node, DEAD_LETTERS);
            }
            assertThat(deadLetters).isEqualTo(refusedMessages);
        }

        private void work(RigNetwork.Node node) {
            List<Action> actions = new ArrayList<>();
            switch (random.nextInt(6)) {
                case 0, 1 -> {
                    for (int left = 1 + random.nextInt(4); left > 0; left--) {
                        String group = "g" + random.nextInt(8);
                        actions.add(order(expect(node.name + "/" + group), group));
                    }
                }
                case 2 -> begin(actions);
                case 3 -> receive(node, ORDERS);
                case 4 -> receive(node, Address.queue("server"));
                default -> receive(node, Address.queue("client"));
            }
            assertThat(consumerOf(node, ORDERS).commit(actions.toArray(Action[]::new)))
                    .isInstanceOf(Event.Done.class);
        }

        private void begin(List<Action> actions) {
            DialogHandle side = new DialogHandle(new UUID(0, ++number), true);
            boolean isRefused = random.nextInt(5) == 0;
            GroupKey group = new GroupKey(Address.queue("client"), side.toString());
            actions.add(new Action.Begin(side, "client", isRefused ? "nobody" : "server", Contract.DEFAULT, group, 0));
            if (random.nextBoolean()) {
                actions.add(new Action.ChooseTargetGroup(side, "t" + random.nextInt(4)));
            }
            for (int question = 0; question < 3; question++) {
                actions.add(new Action.SendMessage(
                        side,
                        Rig.content(isRefused ? "refused" : expect(side.far().toString()), 4)));
            }
            if (isRefused) {
                refusedMessages += 3;
                lineOf(side.toString()).add(MessageType.ERROR);
            }
        }

        /** The server answers each question and ends after the third, and the client ends when it is told of an end. */
        private void receive(RigNetwork.Node node, Address queue) {
            Rig.Caller consumer = consumerOf(node, queue);
            List<Action> actions = new ArrayList<>();
            for (OfferItem item : consumer.fetch(new DemandTarget.Messages(List.of(1)))) {
                Headers headers = Headers.decode(item.delivery().content());
                DialogInfo side = item.delivery().dialog();
                boolean isEnd = side != null && MessageType.isReserved(headers.type());
                String line = side != null
                        ? side.handle().toString()
                        : headers.messageId().split("#", -1)[0];
                assertThat(isEnd ? headers.type() : headers.messageId())
                        .isEqualTo(lineOf(line).poll());
                assertThat(homes.computeIfAbsent(item.group().toString(), unused -> node.name))
                        .isEqualTo(node.name);
                if (side != null && !side.handle().initiator()) {
                    String client = side.handle().far().toString();
                    actions.add(new Action.SendMessage(side.handle(), Rig.content(expect(client), 4)));
                    if (headers.properties().get("JMSXGroupSeq").equals(3)) {
                        actions.add(new Action.End(side.handle(), null));
                        lineOf(client).add(MessageType.END_DIALOG);
                    }
                } else if (isEnd) {
                    actions.add(new Action.End(side.handle(), null));
                }
            }
            assertThat(consumer.commit(actions.toArray(Action[]::new))).isInstanceOf(Event.Done.class);
        }

        private Rig.Caller consumerOf(RigNetwork.Node node, Address queue) {
            return consumers
                    .computeIfAbsent(node.rig, unused -> new HashMap<>())
                    .computeIfAbsent(queue, unused -> {
                        Rig.Caller caller = node.rig.connect().open(true);
                        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(queue, null)));
                        return caller;
                    });
        }

        /** Returns the id of the line's next message. */
        private String expect(String line) {
            String id = line + "#" + ++number;
            lineOf(line).add(id);
            return id;
        }

        private Deque<String> lineOf(String line) {
            return expected.computeIfAbsent(line, unused -> new ArrayDeque<>());
        }
    }
}
