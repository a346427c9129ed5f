package io.parley.server.console;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.parley.broker.Broker;
import io.parley.broker.management.ManagementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Liveness and readiness. A broker that is short of room is still ready, since only its consumers can make room. */
final class Health {
    private static final int PATIENCE_SECONDS = 3;

    private final Broker broker;
    private final SharedAnswer probe;

    Health(Broker broker) {
        this.broker = broker;
        this.probe = new SharedAnswer("parley-health", this::probe);
    }

    /** It asks nothing of the broker's thread: a restart would not cure a slow disk. */
    Answer liveness() {
        return broker.isRunning() ? up() : stopped();
    }

    CompletableFuture<Answer> readiness() {
        return broker.isRunning()
                ? probe.get()
                        .completeOnTimeout(
                                down("The broker has not answered for " + PATIENCE_SECONDS + " seconds"),
                                PATIENCE_SECONDS,
                                TimeUnit.SECONDS)
                : completedFuture(stopped());
    }

    /** Like a client's reply, this one waits until all that came before it is on disk. */
    private Answer probe() {
        try {
            broker.management().overview();
            return up();
        } catch (ManagementException closed) {
            return stopped();
        }
    }

    private static Answer up() {
        return Answer.json("{\"status\":\"UP\"}\n");
    }

    private static Answer stopped() {
        return down("The broker has stopped");
    }

    private static Answer down(String reason) {
        return Answer.json(SERVICE_UNAVAILABLE, "{\"status\":\"DOWN\",\"reason\":\"" + reason + "\"}\n");
    }
}
