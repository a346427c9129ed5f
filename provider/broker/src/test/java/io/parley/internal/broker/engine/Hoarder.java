package io.parley.internal.broker.engine;

import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Contract;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.reply.Delivery;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.Demand;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.FailureReport;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.internal.protocol.request.StateWrite;
import io.parley.internal.protocol.request.XaCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Clients that make the broker hold more and more, in every way that there is, each time under new names. */
final class Hoarder {
    private static final DemandTarget MESSAGES = new DemandTarget.Messages(List.of(1));
    private static final Address QUEUE = Address.queue("a");
    private static final Address FAR_QUEUE = Address.queue("b");
    private static final Address TOPIC = new Address(Address.Kind.TOPIC, "news");

    /** Each adds one thing, or changes what one costs. */
    final Map<String, Runnable> ways = new TreeMap<>();

    /** The commands and actions that have been sent. */
    final Set<Class<?>> used = new HashSet<>();

    private final Rig rig;
    private final Random random;
    private final String prefix;
    private final Rig.Connection connection;
    private final Rig.Caller sender;
    private final Rig.Caller receiver;
    private final Rig.Caller keeper;
    private final Rig.Caller owner;
    private final List<DialogHandle> dialogs = new ArrayList<>();
    private int number;
    private Rig.Caller dialler;
    private long lastForwarded;

    Hoarder(Rig rig, Random random) {
        this.rig = rig;
        this.random = random;
        prefix = List.of("", "", "n".repeat(200), "\u03bb".repeat(200)).get(random.nextInt(4));
        rig.operate(operations -> operations.raiseFeatureLevel(FeatureLevel.NEWEST));
        connection = rig.connect();
        sender = connection.open(false);
        receiver = connection.open(true);
        keeper = connection.open(true);
        owner = connection.open(true);
        call(sender, new Command.Declare(Service.named("a"), true));
        call(sender, new Command.Declare(Service.named("b"), true));
        call(receiver, new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        call(keeper, new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        addMessages();
        addDialogs();
        addBranches();
        addClients();
        addRoutes();
    }

    private void addMessages() {
        ways.put("plain", () -> send(message(QUEUE, null)));
        ways.put("own group", () -> send(message(QUEUE, name())));
        ways.put("priorities", () -> {
            String group = name();
            send(message(QUEUE, group));
            send(new OutgoingMessage(QUEUE, group, 7, true, 0, 0, Rig.content("m", 7)));
        });
        ways.put(
                "timed",
                () -> send(new OutgoingMessage(
                        QUEUE,
                        name(),
                        4,
                        true,
                        soon() + 60_000,
                        random.nextBoolean() ? soon() : 0,
                        Rig.content("m", 4))));
        ways.put(
                "in memory",
                () -> send(new OutgoingMessage(QUEUE, null, 4, false, 0, 0, new byte[random.nextInt(2000)])));
        ways.put(
                "own queue",
                () -> send(new OutgoingMessage(
                        Address.queue(name()),
                        name(),
                        4,
                        true,
                        random.nextBoolean() ? soon() : 0,
                        0,
                        Rig.content("m", 4))));
        ways.put(
                "empty queue",
                () -> call(
                        sender,
                        new Command.Browse(Delivery.NO_CONSUMER, ConsumerSource.queue(Address.queue(name()), null))));
        ways.put("publish", () -> {
            if (random.nextInt(50) == 0) {
                send(message(TOPIC, name()));
            }
        });
        ways.put("fail", () -> {
            send(message(QUEUE, random.nextBoolean() ? null : name()));
            for (int attempt = random.nextInt(12); attempt >= 0; attempt--) {
                call(receiver, new Command.Fetch(0, new Demand(MESSAGES, 2, 0)));
                call(receiver, new Command.Rollback(receiver.offered.size(), false));
            }
        });
        ways.put("cause of failure", () -> {
            Address queue = Address.queue("failing");
            GroupKey group = new GroupKey(queue, name());
            send(message(queue, group.id()));
            owner.fetch(new DemandTarget.NamedGroup(group));
            call(owner, new Command.Fetch(1, new Demand(new DemandTarget.GroupMessages(group, null), 1, 0)));
            call(owner, new Command.Fetch(1, null));
            String text = prefix.repeat(10) + (random.nextBoolean() ? name() : "");
            call(owner, new Command.ReportFailure(0, new FailureReport(name(), text, text + "!", text + "?", "host")));
            call(owner, new Command.Rollback(0, false));
            if (random.nextInt(4) == 0) {
                rig.operate(operations -> operations.skip(group));
            }
        });
        ways.put("stopped queue", () -> {
            GroupKey group = new GroupKey(Address.queue(name()), name());
            rig.operate(operations -> operations.setPolicy(
                    group.queue(), QueuePolicy.DEFAULT.withAttempts(1).withAction(QueuePolicy.Action.STOP)));
            send(message(group.queue(), group.id()));
            owner.fetch(new DemandTarget.NamedGroup(group));
            call(owner, new Command.Fetch(1, new Demand(new DemandTarget.GroupMessages(group, null), 1, 0)));
            call(owner, new Command.Rollback(1, false));
        });
        ways.put("dead letter", () -> {
            GroupKey group = new GroupKey(Address.queue(name()), name());
            send(message(group.queue(), group.id()));
            rig.operate(operations -> operations.skip(group));
        });
        ways.put("absent consumer", () -> {
            Address queue = Address.queue(name());
            for (int left = random.nextInt(2, 6); left > 0; left--) {
                send(message(queue, name()));
            }
            Rig.Connection lost = rig.connect();
            Rig.Caller listener = lost.open(new Command.OpenSession(false, true));
            call(listener, new Command.OpenConsumer(1, ConsumerSource.queue(queue, null)));
            listener.fetch(MESSAGES);
            call(listener, new Command.Acknowledge(listener.request, 1));
            lost.drop();
        });
        ways.put("never commit", () -> {
            send(message(QUEUE, name()));
            call(keeper, new Command.Fetch(keeper.offered.size(), new Demand(MESSAGES, 4, 0)));
        });
        ways.put("lock", () -> keeper.fetch(new DemandTarget.NamedGroup(new GroupKey(QUEUE, name()))));
        ways.put("state", () -> {
            GroupKey group = new GroupKey(QUEUE, name());
            int taken = owner.fetch(new DemandTarget.NamedGroup(group)).size();
            call(
                    owner,
                    new Command.Commit(taken, 0, null, List.of(), List.of(new StateWrite(group, new byte[10])), null));
        });
        ways.put(
                "de-duplication id",
                () -> send(new OutgoingMessage(
                        new Address(Address.Kind.TOPIC, "unread"), null, 4, true, 0, 0, Rig.content("m", 4), name())));
        Address sticky = Address.queue("sticky");
        Rig.Caller pinning = connection.open(true);
        rig.operate(operations -> operations.setPolicy(sticky, QueuePolicy.DEFAULT.withSticky(true)));
        call(pinning, new Command.OpenConsumer(1, ConsumerSource.queue(sticky, null)));
        ways.put("sticky group", () -> {
            send(message(sticky, name()));
            pinning.fetch(MESSAGES);
            pinning.commit();
        });
        Address expiring = Address.queue("expiring");
        rig.operate(operations -> operations.setPolicy(expiring, QueuePolicy.DEFAULT.withExpiryQueue("late")));
        ways.put("expiry queue", () -> {
            send(new OutgoingMessage(expiring, name(), 4, true, soon(), 0, Rig.content("m", 4)));
            rig.pass(10);
        });
        ways.put("group timer", () -> {
            GroupKey group = new GroupKey(QUEUE, name());
            owner.fetch(new DemandTarget.NamedGroup(group));
            used.add(Action.SetGroupTimer.class);
            owner.commit(new Action.SetGroupTimer(group, name(), random.nextInt(10_000), Rig.content("m", 4)));
            rig.pass(10);
        });
        Address retaining = Address.queue("retaining");
        Rig.Caller retained = connection.open(true);
        rig.operate(operations -> operations.setPolicy(retaining, QueuePolicy.DEFAULT.withRetain(Duration.ofDays(1))));
        call(retained, new Command.OpenConsumer(1, ConsumerSource.queue(retaining, null)));
        ways.put("history", () -> {
            for (int count = 0; count < 10; count++) {
                send(message(retaining, name()));
            }
            retained.fetch(MESSAGES);
            retained.commit();
        });
        ways.put("history of own queue", () -> {
            GroupKey group = new GroupKey(Address.queue(name()), "g");
            rig.operate(operations -> operations.setPolicy(
                    group.queue(),
                    QueuePolicy.DEFAULT.withRetain(Duration.ofDays(1)).withStateExpiry(Duration.ofDays(1))));
            send(message(group.queue(), group.id()));
            owner.fetch(new DemandTarget.NextGroup(group.queue(), false));
            owner.commit();
        });
        ways.put("time", () -> rig.pass(random.nextInt(100)));
    }

    private void addDialogs() {
        ways.put("dialog", () -> begin(0));
        ways.put("lifetime", () -> send(send(begin(1 + random.nextInt(5000)))));
        ways.put("timer", () -> send(new Action.SetTimer(begin(0), random.nextInt(5000))));
        ways.put("traced timer", () -> {
            DialogHandle handle = begin(0);
            send(new Action.SetTimer(handle, random.nextInt(5000)));
            send(new Action.SetTimerContent(handle, Rig.content("m", 4)));
        });
        ways.put("target group", () -> {
            DialogHandle handle = begin(0);
            send(new Action.ChooseTargetGroup(handle, name()));
            if (random.nextBoolean()) {
                send(send(handle));
            }
        });
        ways.put("tell", () -> send(send(dialogs.isEmpty() ? begin(0) : dialogs.get(0))));
        ways.put("end", () -> {
            DialogHandle handle = begin(0);
            send(send(handle));
            send(new Action.End(new DialogHandle(handle.dialog(), false), new DialogError(1, prefix.repeat(10))));
            if (random.nextBoolean()) {
                send(new Action.End(handle, null));
            }
        });
        ways.put("move", () -> {
            DialogHandle handle = begin(0);
            Action move = new Action.Move(handle, name());
            owner.fetch(new DemandTarget.DialogGroup(handle));
            owner.fetch(new DemandTarget.NamedGroup(new GroupKey(QUEUE, ((Action.Move) move).group())));
            call(owner, new Command.Fetch(owner.offered.size(), null));
            call(owner, new Command.Preview(List.of(move)));
            used.add(move.getClass());
            owner.commit(move);
        });
        ways.put(
                "declare",
                () -> call(
                        sender,
                        new Command.Declare(
                                Contract.named(name())
                                        .with("t" + number, Contract.SentBy.ANY)
                                        .with("u", Contract.SentBy.ANY),
                                true)));
    }

    private void addBranches() {
        for (String end : List.of("active", "failed", "prepared")) {
            Rig.Caller caller = connection.open(true);
            ways.put(end + " branch", () -> {
                BranchId id = Rig.branch(++number, 1);
                call(caller, new XaCommand.Start(id, false, 3600, true));
                List<Action> actions = Stream.<Action>generate(() -> message(QUEUE, name()))
                        .limit(random.nextInt(4))
                        .toList();
                call(
                        caller,
                        new XaCommand.HandOver(
                                0,
                                actions,
                                List.of(),
                                end.equals("failed") ? XaCommand.AfterHandOver.FAIL : XaCommand.AfterHandOver.LEAVE,
                                true));
                if (end.equals("prepared")) {
                    call(caller, new XaCommand.Settle(id, XaCommand.Step.PREPARE, false));
                }
            });
        }
    }

    private void addClients() {
        ways.put("connection", () -> call(rig.connect().open(false), new Command.SetClientId(name())));
        ways.put("lost connection", () -> {
            Rig.Connection lost = rig.connect();
            lost.open(true).commit(message(TOPIC, null));
            lost.drop();
        });
        ways.put("waiting session", () -> {
            Rig.Caller caller = rig.connect().open(true);
            call(caller, new Command.OpenConsumer(1, ConsumerSource.queue(Address.queue(name()), null)));
            call(caller, new Command.Fetch(0, new Demand(MESSAGES, 1, 3_600_000)));
        });
        ways.put("selector", () -> {
            if (random.nextInt(50) == 0) {
                call(
                        owner,
                        new Command.OpenConsumer(
                                ++number,
                                ConsumerSource.queue(QUEUE, "JMSPriority < 10 OR a LIKE '%" + name() + "%'")));
            }
        });
        ways.put("subscription", () -> {
            if (random.nextInt(10) == 0) {
                ConsumerSource.Kind kind =
                        random.nextBoolean() ? ConsumerSource.Kind.SHARED_DURABLE : ConsumerSource.Kind.PRIVATE;
                call(
                        owner,
                        new Command.OpenConsumer(
                                ++number,
                                new ConsumerSource(
                                        TOPIC, "a IS NULL OR a = '" + name() + "'", kind, name(), false, false)));
            }
        });
        ways.put(
                "consumer",
                () -> call(owner, new Command.OpenConsumer(++number, ConsumerSource.queue(FAR_QUEUE, null))));
        ways.put("pattern", () -> {
            Address pattern = new Address(Address.Kind.TOPIC, name() + ".a.b.*.c.d.e.f.#." + name());
            call(
                    owner,
                    new Command.OpenConsumer(
                            ++number,
                            new ConsumerSource(
                                    pattern, null, ConsumerSource.Kind.SHARED_DURABLE, name(), false, false)));
        });
        ways.put(
                "temporary",
                () -> call(
                        sender,
                        new Command.CreateTemporary(new Address(
                                random.nextBoolean() ? Address.Kind.TEMPORARY_QUEUE : Address.Kind.TEMPORARY_TOPIC,
                                name()))));
        ways.put("browser", () -> {
            if (random.nextInt(10) == 0) {
                call(sender, new Command.Browse(++number, ConsumerSource.queue(QUEUE, null)));
            }
        });
    }

    private void addRoutes() {
        ways.put("target broker", () -> send(new Action.ChooseTargetBroker(begin(0), Route.LOCAL)));
        ways.put("another broker", () -> {
            dialler = null;
            forward(message(QUEUE, null), null);
        });
        ways.put("forwarded group", () -> forward(message(Address.queue(name()), name()), null));
        ways.put("dialog from another broker", () -> {
            DialogHandle handle = new DialogHandle(new UUID(0, ++number), true);
            String group = random.nextBoolean() ? name() : null;
            forward(
                    send(handle),
                    new DialogOpening("i" + number, "b", Contract.DEFAULT, group, random.nextInt(2) * 5000L));
            for (int replies = random.nextInt(3); replies > 0; replies--) {
                send(send(handle.far()));
            }
            if (random.nextBoolean()) {
                send(new Action.End(handle.far(), new DialogError(1, name())));
            }
        });
    }

    /** As a broker that never confirms what it is sent. */
    private void forward(Action action, DialogOpening opening) {
        if (dialler == null) {
            Rig.Connection link = rig.connect();
            dialler = link.open(false);
            lastForwarded = 0;
            Stream.of(
                            new RouteFrame.Open(new UUID(2, ++number), null, new UUID(3, number)),
                            new RouteFrame.Resume(StreamPositions.START, 1 << 20),
                            new RouteFrame.Layouts(List.of(new RouteFrame.Layout("**", List.of(link.identity)))))
                    .forEach(frame -> call(dialler, new Command.Route(frame)));
        }
        RouteFrame.Label label = new RouteFrame.Label(lastForwarded + 1, 1, false, opening);
        call(dialler, new Command.Route(new RouteFrame.Batch(lastForwarded++, 1, List.of(action), List.of(label))));
    }

    private DialogHandle begin(long lifetimeMillis) {
        DialogHandle handle = new DialogHandle(new UUID(0, ++number), true);
        GroupKey group = new GroupKey(QUEUE, random.nextBoolean() ? handle.toString() : name());
        send(new Action.Begin(handle, "a", FAR_QUEUE.name(), Contract.DEFAULT, group, lifetimeMillis));
        dialogs.add(handle);
        return handle;
    }

    private static Action send(DialogHandle handle) {
        return new Action.SendMessage(handle, Rig.content("m", 4));
    }

    /** With a name of its own, as one that has come over a socket has. */
    private static OutgoingMessage message(Address to, String group) {
        return new OutgoingMessage(
                new Address(to.kind(), String.valueOf(to.name().toCharArray())),
                group,
                4,
                true,
                0,
                0,
                Rig.content("m", 4));
    }

    private void send(Action action) {
        used.add(action.getClass());
        call(sender, new Command.Send(action));
    }

    private void call(Rig.Caller caller, Command command) {
        used.add(command.getClass());
        caller.call(command);
    }

    private long soon() {
        return rig.millis() + 1 + random.nextInt(5000);
    }

    private String name() {
        return prefix + ++number;
    }
}
