package io.parley.internal.broker.config;

import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Declaration;
import io.parley.internal.broker.security.Users;
import io.parley.internal.protocol.reply.BrokerLimits;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a parley.toml says. Each of its tables has a reader of its own, which is called from {@link #read}.
 *
 * @param policies gives the policy for the queue or topic of a name
 * @param declarations what the broker stores for dialogs when it starts
 * @param limits what connections are held to, if the heap allows as much
 * @param memoryBudget the heap, in bytes, that messages, groups and dialogs may take, if the file sets it
 * @param nodeTls how the nodes of a cluster know each other, unless they are all on loopback
 */
public record Configuration(
        Function<String, QueuePolicy> policies,
        Users users,
        List<ListenerSettings> listeners,
        List<Declaration> declarations,
        BrokerLimits limits,
        Optional<Long> memoryBudget,
        Optional<NodeTls> nodeTls,
        RouteTables routes) {
    /** What an empty file says. */
    public static final Configuration DEFAULT = new Configuration(
            name -> QueuePolicy.DEFAULT,
            Users.NONE,
            List.of(),
            List.of(),
            BrokerLimits.DEFAULT,
            Optional.empty(),
            Optional.empty(),
            RouteTables.NONE);

    /**
     * Reads and checks a file, if there is one, and the secrets, certificates and schemas that it refers to.
     *
     * @throws ConfigurationException if any of them cannot be used
     */
    public static Configuration read(@Nullable Path file) {
        return read(new ConfigFiles(), file);
    }

    /** The same, and notes which files it has read. */
    static Configuration read(ConfigFiles files, @Nullable Path file) {
        if (file == null) {
            return DEFAULT;
        }
        ConfigTable root = ConfigTable.read(files, file);
        root.allowOnly(
                "anonymous",
                "users",
                "queues",
                "listeners",
                "limits",
                "services",
                "contracts",
                "message-types",
                "priority-rules",
                "cluster",
                "brokers",
                "routes");
        Users users = UserTables.read(root);
        return new Configuration(
                new QueuePolicies(root.table("queues")),
                users,
                root.tables("listeners").stream()
                        .map(table -> ListenerSettings.read(table, users))
                        .toList(),
                DeclarationTables.read(root),
                LimitsTable.read(root.table("limits")),
                LimitsTable.memoryBudget(root.table("limits")),
                NodeTls.read(root.table("cluster")),
                RouteTables.read(root));
    }

    /** The files of certificates that the listeners and the node use. */
    List<PemCertificates> certificates() {
        return Stream.concat(
                        listeners.stream()
                                .flatMap(listener -> Stream.ofNullable(listener.tls()))
                                .flatMap(tls -> tls.certificates().stream()),
                        nodeTls.stream().flatMap(tls -> tls.certificates().stream()))
                .distinct()
                .toList();
    }
}
