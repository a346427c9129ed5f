package io.parley.broker;

import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ManagementException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All operators' calls on a broker's cluster. A change takes long, so a second is refused and not queued: only one of
 * the threads that answer operators is ever kept waiting.
 */
final class ClusterCalls {
    private final Supplier<Optional<Cluster>> source;
    private final Semaphore turn = new Semaphore(1);

    ClusterCalls(Supplier<Optional<Cluster>> source) {
        this.source = source;
    }

    Optional<ClusterStatus> status() {
        return source.get().map(Cluster::status);
    }

    boolean handOver(@Nullable String node) {
        ClusterStatus status = status().orElseThrow(ManagementException::noCluster);
        if (status.role() == ClusterStatus.Role.LEADER && status.node().equals(node)) {
            return false;
        }
        change(cluster -> cluster.handOver(node));
        return true;
    }

    void changeMembers(@Nullable String removed, @Nullable String added) {
        change(cluster -> cluster.changeMembers(removed, added));
    }

    private void change(Consumer<Cluster> change) {
        Cluster cluster = source.get().orElseThrow(ManagementException::noCluster);
        if (!turn.tryAcquire()) {
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT, "A hand-over or a change of members is under way already");
        }
        try {
            change.accept(cluster);
        } finally {
            turn.release();
        }
    }
}
