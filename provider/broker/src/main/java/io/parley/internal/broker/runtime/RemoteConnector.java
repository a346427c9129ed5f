package io.parley.internal.broker.runtime;

import io.parley.broker.management.ManagementException;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.Peer;
import io.parley.internal.protocol.link.BrokerDialler;
import io.parley.internal.protocol.link.Link;
import io.parley.internal.protocol.reply.BrokerLimits;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Request;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps a connection open to one other broker, for as long as this one leads. Its thread does nothing but dial. */
public final class RemoteConnector {
    private static final long SHORTEST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 2000;

    private final EngineHost host;
    private final String name;
    private final BrokerDialler dialler;
    private final BrokerLimits limits;
    private final Thread thread;

    public RemoteConnector(EngineHost host, String name, BrokerDialler dialler, BrokerLimits limits) {
        this.host = host;
        this.name = name;
        this.dialler = dialler;
        this.limits = limits;
        this.thread = new Thread(this::run, "parley-route-" + name);
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** It does not wait for the thread, which may need a lock that the caller has in order to close an embedded broker. */
    public void stop() {
        thread.interrupt();
    }

    private void run() {
        try (dialler) {
            for (long pauseMillis = SHORTEST_PAUSE_MILLIS; !host.isStopping(); ) {
                long startNanos = System.nanoTime();
                boolean leads = !host.call(host::isFollower);
                if (leads) {
                    connect();
                }
                boolean lasted = System.nanoTime() - startNanos > TimeUnit.MILLISECONDS.toNanos(LONGEST_PAUSE_MILLIS);
                pauseMillis =
                        lasted || !leads ? SHORTEST_PAUSE_MILLIS : Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
                Thread.sleep(leads ? pauseMillis : 4 * SHORTEST_PAUSE_MILLIS);
            }
        } catch (InterruptedException | ManagementException brokerHasStopped) {
            // Its connections have been closed with it.
        }
    }

    /** Returns once the connection has ended. */
    private void connect() throws InterruptedException {
        Connection connection = new Connection();
        BrokerDialler.Welcomed welcomed;
        try {
            welcomed = dialler.dial(connection);
        } catch (BrokerDialler.DialFailure failure) {
            host.execute(() -> report(String.valueOf(failure.getMessage())));
            return;
        }
        try {
            host.execute(() -> connection.attach(welcomed));
            connection.ended.await();
        } finally {
            welcomed.link().close();
        }
    }

    private void report(String cause) {
        host.withEngine(engine -> engine.noteRouteError(name, cause));
    }

    /** Lets the engine treat the other broker as a client that has no rights, by turning replies into requests and back. */
    private final class Connection implements Peer, Link.Listener {
        final CountDownLatch ended = new CountDownLatch(1);

        // These are owned by the broker's thread.
        private @Nullable Link link;
        private @Nullable Client client;
        private boolean closed;

        void attach(BrokerDialler.Welcomed welcomed) {
            if (closed || host.isFollower()) {
                close();
                return;
            }
            link = welcomed.link();
            Client admitted = host.connect(this);
            client = admitted;
            Command.Hello hello = new Command.Hello(Command.Hello.VERSION, 0, UUID.randomUUID(), 0, null, null);
            host.withEngine(engine -> {
                engine.admit(admitted, hello, (right, destination) -> false);
                engine.openRoute(admitted, name, welcomed.welcome());
            });
        }

        @Override
        public void onReply(Reply reply) {
            host.execute(() -> {
                if (reply.event() instanceof Event.Route route && client != null) {
                    host.handle(client, new Request(Request.CONNECTION, 0, new Command.Route(route.frame())));
                } else if (reply.event() instanceof Event.Failed failed) {
                    fail(failed.message());
                }
            });
        }

        @Override
        public void onClosed(String reason) {
            host.execute(() -> fail("The connection was lost: " + reason));
        }

        @Override
        public void send(Reply reply) {
            if (reply.event() instanceof Event.Route route && link != null) {
                link.send(new Request(Request.CONNECTION, 1, new Command.Route(route.frame())));
            } else if (reply.event() instanceof Event.Failed failed) {
                host.execute(() -> report(failed.message()));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            Client left = client;
            closed = true;
            client = null;
            link = null;
            ended.countDown();
            if (left != null) {
                host.disconnect(this, left);
            }
        }

        @Override
        public BrokerLimits limits() {
            return limits;
        }

        @Override
        public String origin() {
            return "to the broker " + name;
        }

        private void fail(String cause) {
            if (!closed) {
                report(cause);
                close();
            }
        }
    }
}
