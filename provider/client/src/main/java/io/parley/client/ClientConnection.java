package io.parley.client;

import io.parley.client.link.BrokerUrl;
import io.parley.client.link.SharedEndpoint;
import io.parley.protocol.Command;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import io.parley.protocol.link.Link;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection to a broker: it greets the broker, and routes replies to sessions. */
public final class ClientConnection {
    enum Flow {
        NOT_STARTED,
        STARTED,
        STOPPED
    }

    private final SharedEndpoint endpoint;
    private final Consumer<JMSException> onFailure;
    private final Map<Integer, ClientSession> sessions = new ConcurrentHashMap<>();
    private final AtomicInteger lastSession = new AtomicInteger();
    private final CompletableFuture<Event> greeting = new CompletableFuture<>();
    private final Link link;
    private volatile Flow flow = Flow.NOT_STARTED;
    private volatile boolean closed;
    private volatile @Nullable String lost;
    private @Nullable String dismissal;

    /** Connects. If the connection is later lost, {@code onFailure} is told on a thread that it must not block. */
    public ClientConnection(SharedEndpoint endpoint, Consumer<JMSException> onFailure) throws JMSException {
        this.endpoint = endpoint;
        this.onFailure = onFailure;
        endpoint.retain();
        try {
            link = endpoint.connect(new Router());
        } catch (IOException e) {
            endpoint.release();
            throw Failures.caused(cannotConnect(String.valueOf(e.getMessage())), e);
        }
        int heartbeatTimeout = endpoint.url().millis(BrokerUrl.Option.HEARTBEAT_TIMEOUT);
        link.send(new Request(Request.CONNECTION, 0, new Command.Hello(Command.Hello.VERSION, heartbeatTimeout)));
        if (greeting.join() instanceof Event.Failed failed) {
            close();
            throw Failures.of(failed.fault(), cannotConnect(failed.message()));
        }
    }

    public ClientSession openSession(int mode) throws JMSException {
        ClientSession session = new ClientSession(this, lastSession.incrementAndGet(), mode);
        sessions.put(session.number, session);
        checkOpen();
        session.open();
        return session;
    }

    public void start() {
        flow = Flow.STARTED;
        sessions.values().forEach(ClientSession::wake);
    }

    /** Returns once no listener is running and nothing is fetched ahead. */
    public void stop() {
        flow = Flow.STOPPED;
        sessions.values().forEach(ClientSession::pause);
    }

    public boolean isCalledFromListener() {
        return sessions.values().stream().anyMatch(ClientSession::isCalledFromListener);
    }

    public void checkOpen() throws JMSException {
        if (closed) {
            throw Failures.illegalState("The connection is closed");
        }
        String reason = lost;
        if (reason != null) {
            throw Failures.illegalState(reason);
        }
    }

    /** Closes the sessions, which rolls back their open work, and then the link. */
    public void close() {
        flow = Flow.STOPPED;
        sessions.values().forEach(ClientSession::close);
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        link.close();
        endpoint.release();
    }

    Flow flow() {
        return flow;
    }

    @Nullable
    String lost() {
        return lost;
    }

    void send(Request request) {
        link.send(request);
    }

    void forget(ClientSession session) {
        sessions.remove(session.number);
    }

    private String cannotConnect(String reason) {
        return "Cannot connect to " + endpoint.url() + ": " + reason;
    }

    private final class Router implements Link.Listener {
        @Override
        public void onReply(Reply reply) {
            ClientSession session = sessions.get(reply.session());
            if (session != null) {
                session.onReply(reply);
            } else if (reply.session() == Request.CONNECTION
                    && !greeting.complete(reply.event())
                    && reply.event() instanceof Event.Failed failed) {
                dismissal = failed.message();
            }
        }

        @Override
        public void onClosed(String cause) {
            String reason =
                    "The connection to " + endpoint.url() + " was lost: " + (dismissal == null ? cause : dismissal);
            lost = reason;
            sessions.values().forEach(session -> session.onLost(reason));
            if (!greeting.complete(new Event.Failed(Fault.PROTOCOL, cause))
                    && greeting.join() instanceof Event.Done
                    && !closed) {
                onFailure.accept(new JMSException(reason));
            }
        }
    }
}
