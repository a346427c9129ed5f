package io.parley.tck.routes;

import static io.parley.testing.Waiting.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.broker.Broker;
import io.parley.broker.BrokerSettings;
import io.parley.broker.Management;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.routes.RemoteStatus;
import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.conversation.SystemMessages;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.testing.Ports;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Brokers that forward to each other over TCP, as programs and operators see them. */
class RouteTest {
    @TempDir
    Path root;

    private final Map<String, Integer> ports = new HashMap<>();
    private final Map<String, Broker> brokers = new HashMap<>();
    private final Deque<AutoCloseable> clients = new ArrayDeque<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable client : clients) {
            client.close();
        }
        brokers.values().forEach(Broker::close);
    }

    @Test
    void anOutboxKeepsItsMessagesInOrderUntilTheCentralBrokerIsThere() throws Exception {
        Management outbox = start("outbox", route("orders", "central"));
        JMSContext jms = connect("outbox");
        IntStream.range(0, 3000).forEach(number -> send(jms, "orders", "g", "m" + number));
        jms.createProducer().setTimeToLive(1).send(jms.createQueue("orders"), "expired");
        jms.commit();
        eventually(() -> assertThat(outbox.routes()).singleElement().satisfies(route -> {
            assertThat(route.depth()).isEqualTo(3000);
            assertThat(route.oldestAge()).isPresent();
            assertThat(route.lastError().orElseThrow()).contains("central", "Cannot connect");
        }));

        Management restarted = start("outbox", route("orders", "central"));
        Management central = start("central", "");

        eventually(() -> assertThat(restarted.routes().get(0).depth()).isZero());
        assertThat(central.inspect("orders").depth()).isEqualTo(3000);
        assertThat(receive(connect("central"), "orders", 3000).stream().map(RouteTest::textOf))
                .containsExactlyElementsOf(IntStream.range(0, 3000)
                        .mapToObj(number -> "m" + number)
                        .toList());
    }

    @Test
    void aReplyComesBackFromABrokerThatHasNoRoute() throws Exception {
        Management central = start("central", "[services.payroll]\nself-ending = true");
        Management branch = start("branch", route("payroll", "central") + "[services.hr]");
        JMSContext hr = connect("branch");
        JMSContext payroll = connect("central");
        Dialog dialog = Conversations.of(hr)
                .dialog("hr", "payroll")
                .inGroup("request-7")
                .toGroup("employee-7")
                .begin();
        hr.createProducer().send(dialog, "Paid?");
        hr.commit();

        Message request = receive(payroll, "payroll", 1).get(0);
        assertThat(request.getStringProperty("JMSXGroupID")).isEqualTo("employee-7");
        payroll.createProducer().send(request.getJMSReplyTo(), "Yes");
        payroll.commit();
        Message reply = receive(hr, "hr", 1).get(0);
        dialog.end();
        hr.commit();

        assertThat(textOf(reply)).isEqualTo("Yes");
        assertThat(reply.getStringProperty("JMSXGroupID")).isEqualTo("request-7");
        for (Management side : List.of(central, branch)) {
            eventually(() -> assertThat(side.remoteBrokers(null, 0).items())
                    .singleElement()
                    .satisfies(remote ->
                            assertThat(remote.dialogs() + remote.depth()).isZero()));
        }
    }

    @Test
    void whatTheReceiverRefusesIsADeadLetterOrAnErrorAndTheRestGoesOn() throws Exception {
        Management central = start("central", """
                anonymous = "guest"
                [users.guest]
                send = ["open", "payroll"]
                [limits]
                message-size = "64KiB"
                [services.payroll]
                [message-types.Request]
                validation = "well-formed-json"
                """);
        Management branch = start("branch", route("*", "central") + "[routes.hr]\nto = [\"local\"]\n[services.hr]");
        JMSContext jms = connect("branch");
        send(jms, "closed", "g", "no right");
        send(jms, "open", "g", "x".repeat(100_000));
        jms.createProducer()
                .setJMSType("Request")
                .send(Conversations.of(jms).dialog("hr", "payroll").begin(), "{");
        send(jms, "open", "g", "fine");
        jms.commit();

        Message error = receive(jms, "hr", 1).get(0);
        assertThat(SystemMessages.errorCode(error)).isEqualTo(SystemMessages.NOT_FORWARDED);
        assertThat(SystemMessages.errorDescription(error)).contains("central", "not valid");
        eventually(() -> assertThat(depthOf(central, "open")).isEqualTo(1));
        assertThat(reasons(branch))
                .satisfiesExactlyInAnyOrder(
                        reason -> assertThat(reason).contains("does not have the send right"),
                        reason -> assertThat(reason).contains("over the limit of 64 KiB"),
                        reason -> assertThat(reason).contains("not valid"));
    }

    @Test
    void eachGroupHasOneHomeAndIsRefusedOnTheOthers() throws Exception {
        Management east = start("east", "[services.orders]");
        Management west = start("west", route("orders", "east", "local") + "[services.orders]\n[services.shop]");
        JMSContext jms = connect("west");
        IntStream.range(0, 40).forEach(number -> send(jms, "orders", "g" + number % 20, "m"));
        jms.commit();
        eventually(() -> assertThat(west.routes().get(0).depth()).isZero());

        assertThat(east.inspect("orders").groups() + west.inspect("orders").groups())
                .isEqualTo(20);
        String eastern = east.groups("orders", null, 1).items().get(0).id();
        String western = west.groups("orders", null, 1).items().get(0).id();
        assertThat(west.why("orders", eastern).explanation()).contains("lives on the broker 'east'", "is connected");
        JMSContext other = connect("east");
        assertThatThrownBy(() -> Conversations.of(jms).lockGroup(jms.createQueue("orders"), eastern))
                .hasMessageContaining("lives on the broker 'east'");
        assertThatThrownBy(() -> Conversations.of(other).lockGroup(other.createQueue("orders"), western))
                .hasMessageContaining("lives on another broker");
        assertThatThrownBy(() -> Conversations.of(jms)
                        .dialog("shop", "orders")
                        .toBroker("north")
                        .begin())
                .isInstanceOf(InvalidDestinationRuntimeException.class);
        for (int count = 0; count < 3; count++) {
            jms.createProducer()
                    .send(
                            Conversations.of(jms)
                                    .dialog("shop", "orders")
                                    .toBroker("east")
                                    .begin(),
                            "m");
        }
        jms.commit();
        eventually(() -> assertThat(east.inspect("orders").dialogs()).isEqualTo(3));
    }

    @Test
    void aLoopAndADisagreementAreRefusedAndCanBeRetriedOnceMended() throws Exception {
        start("east", route("loop", "west") + "[routes.orders]\nto = [\"local\", \"west\"]");
        Management west = start("west", route("*", "east"));
        JMSContext jms = connect("west");
        send(jms, "loop", null, "m");
        send(jms, "orders", "g", "m");
        jms.commit();
        eventually(() -> assertThat(reasons(west))
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("loop"),
                        reason -> assertThat(reason).contains("disagree")));

        Management east = start("east", "");
        assertThat(west.retryDeadLetters(QueuePolicy.DEFAULT.deadLetterQueue(), null, null, null)
                        .done())
                .isEqualTo(2);

        eventually(() -> assertThat(List.of(depthOf(east, "loop"), depthOf(east, "orders")))
                .containsOnly(1L));
    }

    @Test
    void aChangedListWaitsUntilNoGroupWouldMove() throws Exception {
        start("east", "");
        start("west", route("orders", "east"));
        JMSContext jms = connect("west");
        IntStream.range(0, 20).forEach(number -> send(jms, "orders", "g" + number, "m"));
        jms.commit();
        JMSContext consumer = connect("east");
        receive(consumer, "orders", 20);

        Management west = start("west", route("orders", "east", "local"));
        eventually(() ->
                assertThat(west.routes().get(0).obstacle().orElse("")).contains("'east' has the group", "would move"));
        assertThat(west.routes().get(0).to()).containsExactly("east");
        consumer.commit();

        eventually(() -> assertThat(west.routes().get(0).to()).containsExactly("east", "local"));
    }

    @Test
    void anOperatorCanChangeAListAlthoughGroupsWouldMove() throws Exception {
        Management east = start("east", "");
        start("west", route("orders", "east"));
        JMSContext before = connect("west");
        IntStream.range(0, 20).forEach(number -> send(before, "orders", "g" + number, "m"));
        before.commit();
        eventually(() -> assertThat(depthOf(east, "orders")).isEqualTo(20));
        Management west = start("west", route("orders", "east", "local"));

        assertThat(west.applyRoute("orders")).isTrue();
        JMSContext after = connect("west");
        IntStream.range(0, 20).forEach(number -> send(after, "orders", "g" + number, "m"));
        after.commit();

        eventually(() ->
                assertThat(depthOf(east, "orders") + depthOf(west, "orders")).isEqualTo(40));
        assertThat(depthOf(west, "orders")).isPositive();
        assertThat(west.applyRoute("orders")).isFalse();
    }

    @Test
    void aWipedBrokerGetsNothingUntilItIsResetAndItsDialogsThenFail() throws Exception {
        start("central", "[services.payroll]");
        Management branch = start("branch", route("payroll", "central") + "[services.hr]");
        JMSContext jms = connect("branch");
        jms.createProducer().send(Conversations.of(jms).dialog("hr", "payroll").begin(), "Paid?");
        jms.commit();
        eventually(() -> assertThat(branch.routes().get(0).depth()).isZero());
        brokers.remove("central").close();
        Files.move(root.resolve("central"), root.resolve("lost"));
        Management central = start("central", "");
        send(jms, "payroll", null, "m");
        jms.commit();

        eventually(
                () -> assertThat(branch.routes().get(0).lastError().orElse("")).contains("wiped"));
        assertThat(central.queue("payroll")).isEmpty();
        assertThat(branch.resetBroker("central")).isTrue();

        assertThat(SystemMessages.errorDescription(receive(jms, "hr", 1).get(0)))
                .contains("reset");
        eventually(() -> assertThat(depthOf(central, "payroll")).isEqualTo(1));
    }

    @Test
    void aWipedBrokerOfAListIsReplacedWithoutTheOthersDisagreeing() throws Exception {
        Management east = start("east", "");
        start("west", "");
        Management outbox = start("outbox", route("orders", "east", "west"));
        JMSContext jms = connect("outbox");
        eventually(() -> assertThat(outbox.remoteBrokers(null, 0).items()).allMatch(RemoteStatus::connected));
        IntStream.range(0, 20).forEach(number -> send(jms, "orders", "g" + number, "m"));
        jms.commit();
        eventually(() -> assertThat(outbox.routes().get(0).depth()).isZero());
        long eastern = depthOf(east, "orders");
        brokers.remove("west").close();
        Files.move(root.resolve("west"), root.resolve("lost"));
        Management west = start("west", "");
        outbox.resetBroker("west");
        eventually(() -> assertThat(outbox.remoteBrokers(null, 0).items()).allMatch(RemoteStatus::connected));

        IntStream.range(0, 20).forEach(number -> send(jms, "orders", "g" + number, "m"));
        jms.commit();

        eventually(() -> assertThat(outbox.routes().get(0).depth()).isZero());
        assertThat(List.of(depthOf(east, "orders"), depthOf(west, "orders")))
                .containsExactly(2 * eastern, 20 - eastern);
    }

    @Test
    void aSecondSenderWhoseListIsInAnotherOrderIsRefused() throws Exception {
        Management east = start("east", "");
        Management west = start("west", "");
        Management first = start("first", route("orders", "east", "west"));
        Management second = start("second", route("orders", "west", "east"));
        for (String sender : List.of("first", "second")) {
            JMSContext jms = connect(sender);
            IntStream.range(0, 20).forEach(number -> send(jms, "orders", "g" + number, "m"));
            jms.commit();
            eventually(() -> assertThat(first.routes().get(0).depth()
                            + second.routes().get(0).depth())
                    .isZero());
        }

        assertThat(depthOf(east, "orders") + depthOf(west, "orders")).isEqualTo(20);
        assertThat(reasons(second)).hasSize(20).allMatch(reason -> reason.contains("disagree"));
    }

    @Test
    void aRouteToAnUnknownBrokerStopsTheStart() {
        assertThatThrownBy(() -> start("west", "[routes.orders]\nto = [\"east\"]"))
                .hasMessageContaining("line 2")
                .hasMessageContaining("'east' is neither local");
    }

    /** Starts the broker, in place of any of that name. */
    private Management start(String name, String config) throws IOException {
        Optional.ofNullable(brokers.remove(name)).ifPresent(Broker::close);
        Path file = Files.writeString(root.resolve(name + ".toml"), config);
        Broker broker = Broker.open(
                BrokerSettings.in(root.resolve(name)).withSegmentBytes(1 << 20).withConfig(file));
        brokers.put(name, broker);
        broker.listen(portOf(name));
        return broker.management();
    }

    private String route(String pattern, String... to) {
        return Stream.of(to)
                        .filter(name -> !name.equals("local"))
                        .map(name -> "[brokers.%s]\nurl = \"%s\"\n".formatted(name, urlOf(name)))
                        .collect(Collectors.joining())
                + "[routes.\"%s\"]\nto = [\"%s\"]\n".formatted(pattern, String.join("\", \"", to));
    }

    private int portOf(String name) {
        return ports.computeIfAbsent(name, unused -> Ports.free());
    }

    private String urlOf(String name) {
        return "parley://127.0.0.1:" + portOf(name);
    }

    private JMSContext connect(String name) {
        ParleyConnectionFactory factory = new ParleyConnectionFactory(urlOf(name));
        JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED);
        clients.push(factory);
        clients.push(context);
        return context;
    }

    private static void send(JMSContext jms, String queue, String group, String text) {
        JMSProducer producer = jms.createProducer();
        (group == null ? producer : producer.setProperty("JMSXGroupID", group)).send(jms.createQueue(queue), text);
    }

    private static List<Message> receive(JMSContext jms, String queue, int count) {
        try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
            return Stream.generate(() -> requireNonNull(consumer.receive(20_000), "no message came"))
                    .limit(count)
                    .toList();
        }
    }

    private static String textOf(Message message) {
        try {
            return message.getBody(String.class);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    private static long depthOf(Management broker, String queue) {
        return broker.queue(queue).isEmpty() ? 0 : broker.inspect(queue).depth();
    }

    private static List<String> reasons(Management broker) {
        String queue = QueuePolicy.DEFAULT.deadLetterQueue();
        return broker.queue(queue).isEmpty()
                ? List.of()
                : broker.browse(queue, null, null, 0, 0).items().stream()
                        .map(letter -> letter.properties().get("JMS_ParleyDeadLetterReason"))
                        .toList();
    }
}
