package io.parley.internal.client.link;

import static java.util.Objects.requireNonNull;

import io.parley.internal.protocol.link.BrokerDialler;
import io.parley.internal.protocol.link.Link;
import io.parley.internal.protocol.link.ManagementLink;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Request;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Opens connections for an operator's calls. */
public final class ManagementLinks implements ManagementLink.Opener {
    @Override
    public ManagementLink open(String url, @Nullable String user, @Nullable String password) {
        BrokerUrl parsed = new BrokerUrl(url);
        return new Line(parsed, new UrlDialler(parsed, user, password));
    }

    /** Makes one call at a time, on a link that is opened again when it has been lost. */
    private static final class Line implements ManagementLink {
        private final BrokerUrl url;
        private final BrokerDialler dialler;
        private @Nullable Exchange exchange;
        private boolean closed;

        Line(BrokerUrl url, BrokerDialler dialler) {
            this.url = url;
            this.dialler = dialler;
        }

        @Override
        public synchronized Event call(Command.Manage call) {
            if (closed) {
                return unavailable("The connection to " + url + " has been closed");
            }
            if (exchange == null || exchange.ended) {
                Exchange next = new Exchange();
                try {
                    next.link = dialler.dial(next).link();
                } catch (BrokerDialler.DialFailure failure) {
                    return new Event.Failed(failure.fault, String.valueOf(failure.getMessage()));
                }
                exchange = next;
            }
            Event answer = exchange.ask(call);
            return answer instanceof Event.Failed failed
                    ? unavailable("The call to " + url + " may or may not have taken effect: " + failed.message())
                    : answer;
        }

        @Override
        public synchronized void close() {
            if (!closed) {
                closed = true;
                if (exchange != null) {
                    exchange.end();
                }
                dialler.close();
            }
        }

        @Override
        public String toString() {
            return "the management of " + url;
        }
    }

    /** One link. Any failure ends it, so that an answer is never taken for that of a later call. */
    private static final class Exchange implements Link.Listener {
        private final BlockingQueue<Event> answers = new LinkedBlockingQueue<>();
        private @Nullable Link link;
        private long requests;
        private volatile boolean ended;

        Event ask(Command command) {
            requireNonNull(link).send(new Request(Request.CONNECTION, ++requests, command));
            Event answer;
            try {
                answer = answers.take();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                answer = unavailable("the thread was interrupted");
            }
            if (answer instanceof Event.Failed || answer instanceof Event.Redirect) {
                end();
            }
            return answer;
        }

        void end() {
            ended = true;
            requireNonNull(link).close();
        }

        @Override
        public void onReply(Reply reply) {
            if (reply.event() instanceof Event.Answer answer) {
                answers.add(answer);
            }
        }

        @Override
        public void onClosed(String reason) {
            ended = true;
            answers.add(unavailable(reason));
        }
    }

    private static Event.Failed unavailable(String reason) {
        return new Event.Failed(Fault.UNAVAILABLE, reason);
    }
}
