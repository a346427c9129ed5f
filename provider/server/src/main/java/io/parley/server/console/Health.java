package io.parley.server.console;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.parley.broker.Broker;
import io.parley.broker.Cluster;
import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ManagementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Liveness and readiness. A broker that is short of room is still ready, since only its consumers can make room. So is
 * a follower that keeps up, since it sends clients on to the leader, and a rolling restart waits for just that.
 */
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

    private Answer probe() {
        boolean serves = serves();
        Optional<Cluster> cluster = broker.cluster();
        if (cluster.isPresent() && broker.isRunning()) {
            return ofNode(cluster.get().status(), serves);
        }
        return serves ? up() : stopped();
    }

    /** Like a client's reply, this one waits until all that came before it is on disk. */
    private boolean serves() {
        try {
            broker.management().overview();
            return true;
        } catch (ManagementException closedOrNotTheLeader) {
            return false;
        }
    }

    private static Answer ofNode(ClusterStatus node, boolean serves) {
        if (node.ready() && (serves || node.role() != ClusterStatus.Role.LEADER)) {
            return Answer.json("{\"status\":\"UP\",\"role\":\"" + node.role() + "\"}\n");
        }
        return down(
                switch (node.role()) {
                    case JOINING -> "This node is joining the cluster";
                    case LEADER -> "This node is taking over or giving up the lead";
                    case FOLLOWER, CANDIDATE ->
                        node.leader() == null ? "This node knows of no leader" : "This node is catching up";
                });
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
