package io.parley.internal.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.parley.catalog.Contract;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.Peer;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.XaCommand;
import io.parley.testing.Seeds;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The memory account against the heap that the engine really takes. */
class HeapTest {
    private static final int ROUNDS = 600;

    /** For buffers and tables that do not grow with what clients do. */
    private static final long FIXED_BYTES = 16 << 10;

    /** The commands that leave the broker holding no more than before, or that opening a connection stands for. */
    private static final Set<Class<?>> HOLD_NOTHING_MORE = Set.of(
            Command.Hello.class,
            Command.OpenSession.class,
            Command.CloseSession.class,
            Command.CloseConsumer.class,
            Command.CheckSend.class,
            Command.DeleteTemporary.class,
            Command.Unsubscribe.class,
            Command.Drop.class,
            Command.GetCatalog.class,
            Command.FindDialog.class,
            Command.ListDialogs.class,
            Command.CheckBegin.class,
            Command.Ping.class,
            Command.ConfirmRefusal.class,
            Command.Manage.class,
            Command.Locate.class,
            XaCommand.Recover.class);

    private static final long EMPTY_BYTES = heapOf(new Rig());

    static Set<String> eachWayOfHoardingIsCounted() {
        return new Hoarder(new Rig(), new Random(0)).ways.keySet();
    }

    /** Alone, so that no generous estimate can make up for a missing one. */
    @ParameterizedTest
    @MethodSource
    void eachWayOfHoardingIsCounted(String way) {
        for (int seed = 0; seed < 3; seed++) {
            Rig rig = new Rig();
            Runnable hoard = new Hoarder(rig, Seeds.random(4099L * seed)).ways.get(way);
            for (int round = 0; round < ROUNDS; round++) {
                hoard.run();
            }
            assertCounted(way, rig);
            assertCounted(way + ", restarted", rig.restart());
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.DAYS)
    void anyMixIsCountedWhileItRunsAndAfterARestart() {
        Seeds.run(HeapTest.class, 20, seed -> {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            Rig rig = new Rig(new FaultyJournal(32 << 10));
            List<Runnable> ways = new ArrayList<>(new Hoarder(rig, random).ways.values());
            Collections.shuffle(ways, random);
            for (int round = 1; round <= 2 * ROUNDS; round++) {
                ways.get(random.nextInt(5)).run();
                rig.tick();
                if (round % ROUNDS == 0) {
                    assertCounted("running", rig);
                }
            }
            rig.pass(TimeUnit.MINUTES.toMillis(1));
            assertCounted("running", rig);
            assertCounted("restarted", rig.restart());
        });
    }

    /** A new command or action fails here until the hoarder sends it, or it is known to hold nothing. */
    @Test
    void theHoarderSendsEveryCommandAndAction() {
        Hoarder hoarder = new Hoarder(new Rig(), new Random(0));
        for (int round = 0; round < 100; round++) {
            hoarder.ways.values().forEach(Runnable::run);
        }
        Stream<Class<?>> all = Stream.of(Command.class, XaCommand.class, Action.class)
                .flatMap(type -> Stream.of(type.getDeclaredClasses()))
                .filter(Class::isRecord);
        assertThat(hoarder.used)
                .containsAll(
                        all.filter(type -> !HOLD_NOTHING_MORE.contains(type)).toList());
    }

    @Test
    void whatWaitsForAnotherBrokerIsCounted() {
        RouteSettings routes = new RouteSettings(Set.of("far"), List.of(new Route("far.**", List.of("far"))));
        Rig rig = new Rig(new FaultyJournal(), Long.MAX_VALUE, routes, new Random(0));
        rig.operate(operations -> operations.raiseFeatureLevel(FeatureLevel.NEWEST));
        Rig.Caller sender = rig.connect().open(true);
        sender.call(new Command.Declare(Service.named("near"), true));
        for (int number = 0; number < ROUNDS; number++) {
            DialogHandle side = new DialogHandle(new UUID(0, number), true);
            GroupKey group = new GroupKey(Address.queue("near"), side.toString());
            sender.commit(
                    new OutgoingMessage(
                            Address.queue("far." + number),
                            "g" + number,
                            4,
                            true,
                            0,
                            0,
                            Rig.content("m", 4),
                            "d" + number),
                    new Action.Begin(side, "near", "far." + number, Contract.DEFAULT, group, 0),
                    new Action.SendMessage(side, Rig.content("m", 4)));
        }

        assertThat(rig.operate(operations -> operations.routes.routes()).get(0).depth())
                .isEqualTo(2 * ROUNDS);
        assertCounted("running", rig);
        assertCounted("restarted", rig.restart());
    }

    /** Ten million messages in a million groups must fit a budget of 800 MiB. This is a hundredth of that. */
    @Test
    void aDeepBacklogFitsItsBudget() {
        Rig rig = new Rig();
        Rig.Caller sender = rig.connect().open(true);
        long before = rig.memory.usedBytes();
        for (int number = 0; number < 10_000; number++) {
            Action message = new OutgoingMessage(
                    Address.queue("a"), "group-%06d".formatted(number), 4, true, 0, 0, Rig.content("m", 4));
            sender.commit(Collections.nCopies(10, message).toArray(Action[]::new));
        }

        assertThat(rig.memory.usedBytes() - before).isBetween(7L << 20, 8L << 20);
    }

    private static void assertCounted(String what, Rig rig) {
        assertThat(heapOf(rig) - EMPTY_BYTES)
                .as("the heap: " + what)
                .isLessThanOrEqualTo(rig.memory.usedBytes() + FIXED_BYTES);
    }

    private static long heapOf(Rig rig) {
        return HeapSize.of(
                rig.engine,
                object -> object instanceof Journal
                        || object instanceof Peer
                        || object instanceof Rig
                        || object instanceof MessageDigest
                        || object instanceof ByteBuf);
    }
}
