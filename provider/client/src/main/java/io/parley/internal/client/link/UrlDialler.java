package io.parley.internal.client.link;

import static java.util.Objects.requireNonNull;

import io.parley.internal.protocol.link.BrokerDialler;
import io.parley.internal.protocol.link.Link;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Credentials;
import io.parley.internal.protocol.request.Request;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Opens links for those that are not JMS connections: operators, and other brokers. */
public final class UrlDialler implements BrokerDialler {
    private final SharedEndpoint endpoint;
    private final @Nullable ClientLogin login;

    /** What a broker finds as a service. */
    public static final class Provider implements Opener {
        @Override
        public BrokerDialler open(String url, @Nullable String user, @Nullable String password) {
            return new UrlDialler(new BrokerUrl(url), user, password);
        }
    }

    UrlDialler(BrokerUrl url, @Nullable String user, @Nullable String password) {
        this.login = url.login(user, password);
        this.endpoint = new SharedEndpoint(url);
    }

    @Override
    public Welcomed dial(Link.Listener listener) throws DialFailure {
        Deque<Greeting> greetings = new ArrayDeque<>();
        Event answer = endpoint.greetLeader(() -> {
            greetings.add(new Greeting(listener));
            return greetings.getLast().send();
        });
        if (answer instanceof Event.Failed failed) {
            throw new DialFailure(failed.fault(), "Cannot connect to " + endpoint.url() + ": " + failed.message());
        }
        return new Welcomed(requireNonNull(greetings.getLast().link), (Event.Welcome) answer);
    }

    @Override
    public void close() {
        endpoint.release();
    }

    /** Takes the first answer of one link, and passes on the rest if that was a welcome. */
    private final class Greeting implements Link.Listener {
        private final Link.Listener listener;
        private final CompletableFuture<Event> answer = new CompletableFuture<>();
        private @Nullable Link link;

        Greeting(Link.Listener listener) {
            this.listener = listener;
        }

        Event send() {
            Credentials credentials;
            try {
                credentials = login == null ? null : login.read();
            } catch (IOException e) {
                return new Event.Failed(Fault.SECURITY, String.valueOf(e.getMessage()));
            }
            int heartbeatTimeout = endpoint.url().millis(BrokerUrl.Option.HEARTBEAT_TIMEOUT);
            int timeout = endpoint.url().millis(BrokerUrl.Option.CONNECT_TIMEOUT);
            try {
                link = endpoint.connect(this);
                link.send(new Request(
                        Request.CONNECTION,
                        0,
                        new Command.Hello(
                                Command.Hello.VERSION, heartbeatTimeout, UUID.randomUUID(), 0, credentials, null)));
                answer.get(timeout, TimeUnit.MILLISECONDS);
            } catch (IOException e) {
                // A certificate that is refused has been reported already, and that answer stands.
                fail(String.valueOf(e.getMessage()));
            } catch (TimeoutException | ExecutionException e) {
                fail("no answer within " + timeout + " ms");
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                fail("the thread was interrupted");
            }
            if (link != null && !isWelcome()) {
                link.close();
            }
            return answer.join();
        }

        @Override
        public void onReply(Reply reply) {
            if (isWelcome()) {
                listener.onReply(reply);
            } else {
                answer.complete(reply.event());
            }
        }

        @Override
        public void onClosed(String reason) {
            fail(reason);
            if (isWelcome()) {
                listener.onClosed(reason);
            }
        }

        private void fail(String reason) {
            answer.complete(new Event.Failed(Fault.UNAVAILABLE, reason));
        }

        private boolean isWelcome() {
            return answer.isDone() && answer.join() instanceof Event.Welcome;
        }
    }
}
