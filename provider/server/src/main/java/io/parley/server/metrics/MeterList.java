package io.parley.server.metrics;

import io.parley.broker.ConfigurationStatus;
import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ClusterStatus.Member;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.Overview;
import io.parley.broker.management.QueueDetails;
import io.parley.broker.management.Traffic;
import io.parley.broker.routes.RemoteStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Every meter that Parley has: of a queue, of the broker, of its configuration and of a cluster. */
final class MeterList {
    /** One meter's name and meaning, and how its value is read. */
    record Definition<T>(
            String name, @Nullable String unit, boolean isCounter, String description, ToDoubleFunction<T> value) {}

    static final List<Definition<QueueDetails>> OF_A_QUEUE = List.of(
            gauge("queue.depth", "Messages not yet acknowledged", QueueDetails::depth),
            gauge("queue.delayed", "Messages not yet due", QueueDetails::delayed),
            gauge("queue.dead.letters", "Dead letters in the queue", QueueDetails::deadLetters),
            seconds(
                    "queue.oldest.age",
                    "How long the oldest message has been due",
                    queue -> queue.oldestAge().orElse(Duration.ZERO).toMillis() / 1e3),
            gauge("queue.consumers", "Consumers, and sessions that ask for groups", QueueDetails::consumers),
            gauge("queue.groups", "Groups with a message, state or a holder", QueueDetails::groups),
            gauge("queue.groups.free", "Groups that wait only for a consumer", QueueDetails::freeGroups),
            gauge("queue.groups.held", "Groups that are locked or reserved", QueueDetails::heldGroups),
            gauge("queue.groups.backing.off", "Groups that wait to retry", QueueDetails::backingOffGroups),
            gauge("queue.groups.parked", "Groups that are parked", QueueDetails::parkedGroups),
            gauge("queue.dialogs", "Open sides of dialogs", QueueDetails::dialogs),
            gauge("queue.paused", "1 if an operator has paused it", queue -> queue.paused() ? 1 : 0),
            gauge("queue.stopped", "1 if its policy has stopped it", queue -> queue.stopped() ? 1 : 0),
            traffic("enqueued", "Messages that arrived", Traffic::enqueued),
            traffic("acknowledged", "Messages acknowledged", Traffic::acknowledged),
            traffic("rolled.back", "Messages received and put back", Traffic::rolledBack),
            traffic("dead.lettered", "Messages given up", Traffic::deadLettered),
            traffic("expired", "Messages whose time to live ran out", Traffic::expired),
            traffic("duplicates", "Sends not stored because of their de-duplication id", Traffic::duplicates));

    static final List<Definition<Overview>> OF_THE_BROKER = List.of(
            gauge("connections", "Open connections", Overview::connections),
            gauge("queues", "Queues, subscriptions and temporary queues", Overview::queues),
            gauge(
                    "branches.in.doubt",
                    "XA branches that hold their groups until their manager completes them",
                    Overview::inDoubt),
            gauge("groups.damaged", "Groups that are parked because of damage on disk", Overview::damagedGroups),
            bytes("memory.used", "Heap that what is stored and the connections take", Overview::memoryBytes),
            bytes("memory.budget", "Heap that they may take", Overview::memoryBudgetBytes),
            bytes("disk.room", "What can be written before sends are refused", Overview::diskRoomBytes),
            gauge("short.of.memory", "1 if sends lack memory", all -> all.shortOfMemory() ? 1 : 0),
            gauge("short.of.disk", "1 if sends lack disk space", all -> all.shortOfDisk() ? 1 : 0));

    static final List<Definition<GroupStatus>> OF_A_DAMAGED_GROUP = List.of(
            gauge("damaged.group.depth", "Messages of a group that damage on disk holds up", GroupStatus::messages));

    static final List<Definition<ConfigurationStatus>> OF_THE_CONFIGURATION = List.of(
            gauge(
                    "configuration.refused",
                    "1 if the latest reload was refused",
                    status -> status.refusal().isPresent() ? 1 : 0),
            gauge(
                    "configuration.needs.restart",
                    "Changed settings that wait for a restart",
                    status -> status.needsRestart().size()));

    static final List<Definition<ConfigurationStatus.CertificateFile>> OF_A_CERTIFICATE_FILE = List.of(new Definition<>(
            "parley.certificate.expiry",
            "days",
            false,
            "How long it is until the first of the file's certificates expires",
            file -> Duration.between(Instant.now(), file.expires()).toSeconds()
                    / (double) Duration.ofDays(1).toSeconds()));

    static final List<Definition<ClusterStatus>> OF_A_NODE = List.of(
            gauge("cluster.leader", "1 if this node leads", node -> node.role() == ClusterStatus.Role.LEADER ? 1 : 0),
            gauge("cluster.ready", "1 if this node is a member that keeps up", node -> node.ready() ? 1 : 0),
            gauge("cluster.feature.level", "The feature level of this node's data", ClusterStatus::featureLevel),
            gauge("cluster.term", "The term, which grows with each election", ClusterStatus::term),
            gauge("cluster.members", "Voting members", node -> node.members().size()));

    static final List<Definition<Member>> OF_A_MEMBER = List.of(
            gauge(
                    "cluster.member.lag",
                    "Committed entries of the log that the member lacks",
                    member -> orUnknown(member.lag())),
            seconds(
                    "cluster.member.silence",
                    "How long ago the member last answered the leader",
                    member -> member.unheard() ? Double.POSITIVE_INFINITY : orUnknown(member.silentMillis()) / 1e3));

    static final List<Definition<RemoteStatus>> OF_ANOTHER_BROKER = List.of(
            gauge("route.connected", "1 if the two brokers are forwarding", remote -> remote.connected() ? 1 : 0),
            gauge("route.depth", "Messages that the other broker has not confirmed", RemoteStatus::depth),
            seconds(
                    "route.oldest.age",
                    "The age of the oldest of those",
                    remote -> remote.oldestAge().orElse(Duration.ZERO).toMillis() / 1e3),
            seconds(
                    "route.error.age",
                    "How long ago forwarding last failed",
                    remote -> remote.lastErrorAt()
                            .map(time -> Duration.between(time, Instant.now()).toMillis() / 1e3)
                            .orElse(Double.POSITIVE_INFINITY)));

    private MeterList() {}

    private static double orUnknown(@Nullable Long value) {
        return value == null ? Double.NaN : value.doubleValue();
    }

    private static <T> Definition<T> gauge(String name, String description, ToDoubleFunction<T> value) {
        return new Definition<>("parley." + name, null, false, description, value);
    }

    private static <T> Definition<T> seconds(String name, String description, ToDoubleFunction<T> value) {
        return new Definition<>("parley." + name, "seconds", false, description, value);
    }

    private static <T> Definition<T> bytes(String name, String description, ToDoubleFunction<T> value) {
        return new Definition<>("parley." + name, "bytes", false, description, value);
    }

    private static Definition<QueueDetails> traffic(String name, String description, ToDoubleFunction<Traffic> count) {
        return new Definition<>(
                "parley.queue." + name, null, true, description, queue -> count.applyAsDouble(queue.traffic()));
    }
}
