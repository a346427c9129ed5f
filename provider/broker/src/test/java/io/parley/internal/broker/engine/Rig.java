package io.parley.internal.broker.engine;

import io.netty.buffer.Unpooled;
import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.operations.Operations;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.Peer;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.state.Payloads;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.message.Body;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.message.MessageContent;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.OfferItem;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Demand;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** A real engine with a journal in memory and a clock that moves only when it is told to. */
public final class Rig implements Clock {
    private static final byte[] BALLAST = new byte[Payloads.MEMORY_BYTES];

    final FaultyJournal journal;
    final Engine engine;
    final MemoryAccount memory;
    /** While this is false, nothing more reaches the disk. */
    boolean syncs = true;

    /** While this is false, the work for other threads waits. */
    boolean validates = true;

    private final Deque<Runnable> background = new ArrayDeque<>();
    private final long memoryBudget;
    private final RouteSettings routes;
    private final RandomGenerator random;
    private final long recovered;
    private long millis;
    private long connections;

    Rig() {
        this(new FaultyJournal());
    }

    Rig(FaultyJournal journal) {
        this(journal, Long.MAX_VALUE, 1_000_000, 0);
    }

    Rig(long memoryBudget) {
        this(new FaultyJournal(), memoryBudget, 1_000_000, 0);
    }

    Rig(FaultyJournal journal, long memoryBudget) {
        this(journal, memoryBudget, 1_000_000, 0);
    }

    /** One of several brokers, which must not all choose the same identity. */
    Rig(FaultyJournal journal, long memoryBudget, RouteSettings routes, RandomGenerator random) {
        this(journal, memoryBudget, 1_000_000, 0, routes, random);
    }

    private Rig(FaultyJournal journal, long memoryBudget, long millis, long connections) {
        this(journal, memoryBudget, millis, connections, RouteSettings.NONE, null);
    }

    private Rig(
            FaultyJournal journal,
            long memoryBudget,
            long millis,
            long connections,
            RouteSettings routes,
            RandomGenerator random) {
        this.routes = routes;
        this.random = random;
        this.journal = journal;
        this.memoryBudget = memoryBudget;
        this.millis = millis;
        this.connections = connections;
        this.recovered = journal.end();
        this.memory = new MemoryAccount(memoryBudget, 1 << 30);
        this.engine = new Engine(
                journal,
                this,
                random == null ? new SplittableRandom(0) : random,
                name -> QueuePolicy.DEFAULT,
                false,
                routes,
                memory,
                (work, then) -> background.addAll(List.of(work, then)));
    }

    public static byte[] content(String id, int priority) {
        return content(id, priority, 0);
    }

    public static byte[] content(String id, int priority, long dueMillis) {
        return new MessageContent(
                        new Headers(id, 0, null, null, null, null, priority, true, 0, dueMillis, Map.of()), Body.NONE)
                .encode();
    }

    public static BranchId branch(int transaction, int qualifier) {
        return BranchId.read(Unpooled.buffer()
                .writeInt(1)
                .writeByte(Integer.BYTES)
                .writeInt(transaction)
                .writeByte(1)
                .writeByte(qualifier));
    }

    /** Uses up a new engine's memory for bodies, so that even those that need not last go to the journal. */
    public static Command ballast() {
        return new Command.Send(new OutgoingMessage(Address.queue("ballast"), null, 4, false, 0, 0, BALLAST));
    }

    /** Breaks the engine: others can have the groups that this client has locked, and it can still commit. */
    public static void freeGroupsOf(Client client) {
        for (Session session : client.sessions.values()) {
            session.work.locks().stream()
                    .filter(group -> group.holder() == session.work)
                    .forEach(ScheduledGroup::release);
        }
    }

    /** Another engine, rebuilt from all that this one has written. */
    Rig restart() {
        return restartFrom(journal.upTo(journal.end()));
    }

    Rig restartFrom(FaultyJournal other) {
        return new Rig(other, memoryBudget, millis, connections, routes, random);
    }

    /** Another engine, rebuilt from no more than this one has had synced. */
    Rig crash() {
        return restartFrom(journal.upTo(Math.max(recovered, engine.requiredPosition())));
    }

    void pass(long delayMillis) {
        millis += delayMillis;
        do {
            tick();
        } while (engine.nanosUntilNextTimer() == 0);
    }

    /** One pass of the broker's thread, on a disk that takes no time. */
    void tick() {
        engine.tick();
        release();
    }

    /** Moves the clock, and leaves what is then due to the passes that follow. */
    void jump(long delayMillis) {
        millis += delayMillis;
    }

    /** Lets time pass while the engine has something to do soon, which cannot be for ever. */
    void finishCompacting() {
        for (int turn = 0; turn < 100_000 && engine.nanosUntilNextTimer() < 60_000_000_000L; turn++) {
            pass((engine.nanosUntilNextTimer() + 999_999) / 1_000_000);
        }
    }

    <T> T operate(Function<Operations, T> call) {
        List<T> result = new ArrayList<>();
        engine.operate(call, result::add);
        release();
        return result.get(0);
    }

    Connection connect() {
        return new Connection();
    }

    @Override
    public long millis() {
        return millis;
    }

    @Override
    public long nanos() {
        return millis * 1_000_000;
    }

    void release() {
        while (validates && !background.isEmpty()) {
            background.remove().run();
        }
        if (syncs) {
            engine.release(engine.requiredPosition());
        }
    }

    final class Connection implements Peer {
        private final Client client = engine.connect(this);
        private final Map<Integer, Caller> callers = new HashMap<>();

        /** That of the broker. */
        UUID identity;

        private Connection() {
            UUID id = new UUID(1, ++connections);
            engine.admit(client, new Command.Hello(Command.Hello.VERSION, 0, id, 0, null, null), Rights.ALL);
            release();
        }

        Caller open(boolean transacted) {
            return open(new Command.OpenSession(transacted));
        }

        Caller open(Command.OpenSession command) {
            Caller caller = new Caller(client, callers.size() + 1);
            callers.put(caller.number, caller);
            caller.call(command);
            return caller;
        }

        boolean isGone() {
            return client.gone;
        }

        void drop() {
            engine.disconnect(client);
            release();
        }

        @Override
        public void send(Reply reply) {
            if (reply.session() != Request.CONNECTION) {
                callers.get(reply.session()).hear(reply.id(), reply.event());
            } else if (reply.event() instanceof Event.Welcome welcome) {
                identity = welcome.broker();
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}

        @Override
        public String origin() {
            return "a test";
        }
    }

    /** The client's side of a session. */
    final class Caller {
        private final Client client;
        private final int number;
        private Event answer;

        /** Why the last demand was denied, if it was. */
        Event.Denied denial;

        /** The id of the last request. */
        long request;

        /** The demand that has had no answer yet. */
        Demand waiting;

        List<OfferItem> offered = List.of();

        /** Every answer so far, by the id of its request. */
        final NavigableMap<Long, Event> answers = new TreeMap<>();

        private Caller(Client client, int number) {
            this.client = client;
            this.number = number;
        }

        /** Returns the answer, if the command has one. */
        Event call(Command command) {
            if (command instanceof Command.Claim) {
                offered = List.of();
                waiting = command instanceof Command.Fetch fetch
                        ? fetch.demand()
                        : command instanceof Command.Commit commit ? commit.demand() : null;
            }
            answer = null;
            engine.handle(client, new Request(number, ++request, command));
            release();
            return answer;
        }

        /** Takes all of the last offer, and asks for another that is there now. */
        List<OfferItem> fetch(DemandTarget want) {
            call(new Command.Fetch(offered.size(), new Demand(want, Limits.OFFER_MESSAGES, 0)));
            return offered;
        }

        Event commit(Action... actions) {
            return call(new Command.Commit(offered.size(), 0, null, List.of(actions), List.of(), null));
        }

        private void hear(long id, Event event) {
            if (event instanceof Event.Answer) {
                answer = event;
                answers.put(id, event);
            } else if (event instanceof Event.Offer || event instanceof Event.Denied) {
                if (waiting == null) {
                    throw new AssertionError("No demand was waiting for " + event);
                }
                waiting = null;
                denial = event instanceof Event.Denied denied ? denied : null;
                offered = event instanceof Event.Offer offer ? offer.items() : List.of();
            }
        }
    }
}
