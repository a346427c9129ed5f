package io.parley.broker.engine;

import io.parley.broker.journal.Journal;
import io.parley.protocol.Command;
import io.parley.protocol.Demand;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The broker as a state machine: requests and time go in, and records and replies come out. Each request is decided,
 * recorded and applied at once, and its replies wait in the outbox until {@link #release} says that the records are on
 * disk. If any call throws, the engine must be thrown away.
 */
public final class Engine {
    private static final Event.Done DONE = new Event.Done();

    /** Lets requests in between, however many timers fall due together. */
    private static final int TIMERS_PER_TICK = 4096;

    private final Outbox outbox = new Outbox();
    private final Timers timers;
    private final Store store;
    private final Reservations reservations;
    private final Settlements settlements;
    private final Dispatcher dispatcher;
    private final Operations operations;
    private long connections;

    /** Rebuilds the state from the journal. */
    public Engine(Journal journal, Clock clock, RandomGenerator random) {
        Agenda agenda = new Agenda();
        timers = new Timers(clock);
        store = new Store(journal, outbox, timers, agenda);
        Retries retries = new Retries(store, timers, random);
        reservations = new Reservations(store, outbox, timers);
        settlements = new Settlements(store, timers, retries);
        dispatcher = new Dispatcher(store, outbox, timers, agenda, reservations, settlements);
        operations = new Operations(store, timers, retries, dispatcher);
        store.recover();
    }

    public Client connect(Peer peer) {
        return new Client(++connections, peer);
    }

    /** The connection is gone, so whatever it was offered may have been delivered. */
    public void disconnect(Client client) {
        client.gone = true;
        client.sessions.values().forEach(dispatcher::withdraw);
        for (Session session : client.sessions.values()) {
            reservations.claimAll(session);
            settlements.rollback(session, Retries.Blame.FIRST);
        }
        client.sessions.clear();
        dispatcher.serveWaiters();
    }

    public void handle(Client client, Request request) {
        if (client.gone) {
            return;
        }
        try {
            route(client, request);
        } catch (Refusal refusal) {
            if (refusal.fault == Fault.PROTOCOL) {
                outbox.send(client.peer, Reply.dismissal(refusal.fault, refusal.reason));
                outbox.whenDurable(client.peer::close);
                disconnect(client);
            } else {
                reply(client, request, new Event.Failed(refusal.fault, refusal.reason));
            }
        }
        dispatcher.serveWaiters();
    }

    /** Runs an operator's call, and passes on the result once all that it depends on is on disk. */
    public <T> void operate(Function<Operations, T> call, Consumer<T> answer) {
        T result = call.apply(operations);
        dispatcher.serveWaiters();
        outbox.whenDurable(() -> answer.accept(result));
    }

    /** Runs the timers that are due. */
    public void tick() {
        for (int count = 0; count < TIMERS_PER_TICK && timers.runNext(); count++) {
            dispatcher.serveWaiters();
        }
    }

    public long nanosUntilNextTimer() {
        return timers.nanosUntilNext();
    }

    /** The journal position that the latest outputs are waiting for. */
    public long requiredPosition() {
        return outbox.required();
    }

    /** Lets out everything that depends on nothing past this position. */
    public void release(long durablePosition) {
        outbox.release(durablePosition);
    }

    private void route(Client client, Request request) {
        Command command = request.command();
        if ((command instanceof Command.Hello) == client.greeted) {
            throw new Refusal(Fault.PROTOCOL, "A connection starts with one greeting");
        }
        if (command instanceof Command.Hello) {
            client.greeted = true;
            reply(client, request, DONE);
        } else if (command instanceof Command.OpenSession open) {
            Session session = new Session(client, request.session(), open.transacted());
            if (client.sessions.putIfAbsent(session.number, session) != null) {
                throw new Refusal(Fault.PROTOCOL, "Session " + session.number + " is already open");
            }
        } else {
            Session session = client.sessions.get(request.session());
            if (session == null) {
                throw new Refusal(Fault.PROTOCOL, "Session " + request.session() + " is not open");
            }
            execute(session, request.id(), command);
        }
    }

    private void execute(Session session, long request, Command command) {
        if (command instanceof Command.Claim claim) {
            dispatcher.withdraw(session);
            reservations.claim(session, claim.taken());
        }
        if (command instanceof Command.Fetch fetch) {
            demand(session, request, fetch.demand());
            return;
        }
        if (command instanceof Command.Commit commit) {
            try {
                settlements.commit(session, commit);
            } finally {
                // The next work goes out ahead of the answer, so that the caller wakes only once.
                demand(session, request, commit.demand());
            }
        } else if (command instanceof Command.Send send) {
            settlements.send(send.messages());
        } else if (command instanceof Command.Rollback) {
            settlements.rollback(session, Retries.Blame.EACH);
        } else if (command instanceof Command.OpenConsumer open) {
            session.consumers.put(open.consumer(), store.queue(open.source()).view);
        } else if (command instanceof Command.CloseConsumer close) {
            session.consumers.remove(close.consumer());
        } else if (command instanceof Command.CloseSession) {
            settlements.rollback(session, Retries.Blame.EACH);
            session.client.sessions.remove(session.number);
        }
        // Recalls go first, so that a caller who acts on the answer finds nothing stale.
        dispatcher.serveWaiters();
        outbox.send(session, request, DONE);
    }

    private void demand(Session session, long request, @Nullable Demand demand) {
        if (demand != null) {
            dispatcher.demand(session, request, demand);
        }
    }

    private void reply(Client client, Request request, Event event) {
        outbox.send(client.peer, new Reply(request.session(), request.id(), event));
    }
}
