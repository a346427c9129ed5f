package io.parley.broker.config;

import io.parley.broker.management.QueuePolicy;
import io.parley.broker.security.Users;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** What a parley.toml says. Each of its tables has a reader of its own, which is called from {@link #read}. */
public final class Configuration {
    /** What an empty file says. */
    public static final Configuration DEFAULT = new Configuration(name -> QueuePolicy.DEFAULT, Users.NONE, List.of());

    private final Function<String, QueuePolicy> policies;
    private final Users users;
    private final List<Listener> listeners;

    private Configuration(Function<String, QueuePolicy> policies, Users users, List<Listener> listeners) {
        this.policies = policies;
        this.users = users;
        this.listeners = listeners;
    }

    /**
     * Reads and checks a file, and the secrets and certificates that it refers to.
     *
     * @throws ConfigurationException if any of them cannot be used
     */
    public static Configuration read(Path file) {
        Table root = Table.read(file);
        root.allowOnly("anonymous", "users", "queues", "listeners");
        Users users = UserTables.read(root);
        return new Configuration(
                new QueuePolicies(root.table("queues")),
                users,
                root.tables("listeners").stream()
                        .map(table -> Listener.read(table, users))
                        .toList());
    }

    /** The policy for the queue or topic of that name. */
    public QueuePolicy policy(String destination) {
        return policies.apply(destination);
    }

    /** Who may connect. */
    public Users users() {
        return users;
    }

    /** Where to accept connections. */
    public List<Listener> listeners() {
        return listeners;
    }
}
