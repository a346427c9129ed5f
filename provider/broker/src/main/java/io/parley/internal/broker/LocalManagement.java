package io.parley.internal.broker;

import static io.parley.internal.broker.ManagementArguments.address;
import static io.parley.internal.broker.ManagementArguments.bodyBytes;
import static io.parley.internal.broker.ManagementArguments.check;
import static io.parley.internal.broker.ManagementArguments.checkGroupId;
import static io.parley.internal.broker.ManagementArguments.checkName;
import static io.parley.internal.broker.ManagementArguments.given;
import static io.parley.internal.broker.ManagementArguments.limit;
import static io.parley.internal.broker.ManagementArguments.require;
import static java.util.Objects.requireNonNull;

import io.parley.broker.ConfigurationStatus;
import io.parley.broker.Management;
import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ConnectionStatus;
import io.parley.broker.management.DialogFilter;
import io.parley.broker.management.DialogStatus;
import io.parley.broker.management.Ending;
import io.parley.broker.management.Excerpt;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.HistoryEntry;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.MessageView;
import io.parley.broker.management.Operator;
import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.broker.management.Progress;
import io.parley.broker.management.QueueDetails;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.QueueStatus;
import io.parley.broker.management.TransactionStatus;
import io.parley.broker.routes.RemoteStatus;
import io.parley.broker.routes.RouteStatus;
import io.parley.catalog.Declaration;
import io.parley.internal.broker.engine.operations.HistoryOperations;
import io.parley.internal.broker.engine.operations.ManageRights;
import io.parley.internal.broker.engine.operations.MessageQueries;
import io.parley.internal.broker.engine.operations.Operations;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.support.CausePatterns;
import io.parley.internal.broker.runtime.BrokerThread;
import io.parley.internal.broker.runtime.Cluster;
import io.parley.internal.broker.support.ManagementJson;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.contract.BodyCheck;
import io.parley.protocol.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One operator's calls on a broker in this JVM. It has their arguments and rights checked, runs them on the broker's
 * thread, and logs what they change.
 */
public final class LocalManagement implements Management {
    private static final Logger LOG = LoggerFactory.getLogger(Management.class);

    /** How long a search may go on before it answers with an empty page. */
    private static final long SEARCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final BrokerThread broker;
    private final @Nullable Cluster cluster;
    private final Reloader reloader;
    private final Rights rights;
    private final String origin;

    LocalManagement(BrokerThread broker, @Nullable Cluster cluster, Reloader reloader, Rights rights, String origin) {
        this.reloader = reloader;
        this.broker = broker;
        this.cluster = cluster;
        this.rights = rights;
        this.origin = origin;
    }

    /**
     * Makes a call by its name, and returns its result as JSON. It waits for the broker's thread, so it must not run there.
     *
     * @throws ManagementException for every refusal, also of the name or the arguments
     */
    public String call(String name, String arguments) {
        Method method = Stream.of(Management.class.getDeclaredMethods())
                .filter(candidate -> Modifier.isAbstract(candidate.getModifiers())
                        && candidate.getName().equals(name))
                .findAny()
                .orElse(null);
        require(method != null, "There is no call " + Text.quote(name));
        return ManagementJson.call(this, requireNonNull(method), arguments);
    }

    @Override
    public Operator operator() {
        return new Operator(
                rights.user(),
                rights.allows(Rights.Right.MANAGE, Rights.WHOLE_BROKER),
                rights.allows(Rights.Right.MANAGE, Rights.ALL_TRANSACTIONS));
    }

    @Override
    public Overview overview() {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        return run(operations -> operations.queues.overview());
    }

    @Override
    public Page<QueueDetails> queues(
            QueueDetails.@Nullable Kind kind, @Nullable String containing, @Nullable String after, int limit) {
        int most = limit(limit);
        return run(operations -> operations.queues.list(rights, kind, containing, after, most));
    }

    @Override
    public QueueDetails inspect(String queue) {
        return onQueue(queue, (operations, address) -> operations.queues.details(address));
    }

    @Override
    public Optional<QueueStatus> queue(String queue) {
        return onQueue(queue, (operations, address) -> operations.queues.status(address));
    }

    @Override
    public QueuePolicy policy(String queue) {
        return onQueue(queue, (operations, address) -> operations.queues.policy(address));
    }

    @Override
    public Page<GroupStatus> groups(String queue, @Nullable String after, int limit) {
        int most = limit(limit);
        return onQueue(queue, (operations, address) -> operations.groups.list(address, after, most));
    }

    @Override
    public Page<GroupStatus> stuck(@Nullable String queue, @Nullable String after, int limit) {
        int most = limit(limit);
        return queue == null
                ? run(operations -> operations.groups.stuck(rights, null, after, most))
                : onQueue(queue, (operations, address) -> operations.groups.stuck(rights, address, after, most));
    }

    @Override
    public Page<GroupStatus.ByCause> stuckByCause(@Nullable String queue, @Nullable String after, int limit) {
        int most = limit(limit);
        return queue == null
                ? run(operations -> operations.groups.stuckByCause(rights, null, after, most))
                : onQueue(queue, (operations, address) -> operations.groups.stuckByCause(rights, address, after, most));
    }

    @Override
    public Optional<GroupStatus> group(String queue, String group) {
        return onGroup(queue, group, (operations, key) -> operations.groups.status(key));
    }

    @Override
    public GroupStatus why(String queue, String group) {
        return onGroup(
                queue,
                group,
                (operations, key) -> operations.groups.why(key, operations.routes.explainHomeOf(rights, key)));
    }

    @Override
    public Page<MessageView> browse(
            String queue, @Nullable String group, @Nullable String after, int limit, int bodyBytes) {
        int most = limit(limit);
        return views(
                after,
                bodyBytes,
                cursor -> onQueue(
                        queue,
                        (operations, address) -> operations.messages.browse(rights, address, group, cursor, most)));
    }

    @Override
    public Page<MessageView> search(
            String queue, MessageView.Filter filter, @Nullable String after, int limit, int bodyBytes) {
        given(filter, "filter");
        int most = limit(limit);
        return views(
                after,
                bodyBytes,
                cursor -> onQueue(
                        queue,
                        (operations, address) -> operations.messages.search(rights, address, filter, cursor, most)));
    }

    @Override
    public Page<MessageView.Count> count(String queue, MessageView.Filter filter, @Nullable String after) {
        given(filter, "filter");
        return onQueue(queue, (operations, address) -> operations.messages.count(address, filter, after));
    }

    @Override
    public Optional<Excerpt> state(String queue, String group, int bodyBytes) {
        int bytes = bodyBytes(bodyBytes);
        Optional<byte[]> state = onGroup(queue, group, (operations, key) -> operations.messages.state(key));
        return state.map(value -> MessageViews.of(ByteBuffer.wrap(value), bytes));
    }

    @Override
    public Page<GroupStatus> states(String queue, @Nullable String after, int limit) {
        int most = limit(limit);
        return onQueue(queue, (operations, address) -> operations.groups.withState(address, after, most));
    }

    @Override
    public Page<HistoryEntry> history(
            String queue, @Nullable String group, @Nullable String after, int limit, int bodyBytes) {
        int most = limit(limit);
        int bytes = bodyBytes(bodyBytes);
        Page<HistoryOperations.Copy> copies = search(
                after,
                cursor ->
                        onQueue(queue, (operations, address) -> operations.history.list(address, group, cursor, most)));
        return copies.map(copy -> MessageViews.of(copy, group, bytes));
    }

    @Override
    public List<Declaration> declarations() {
        return run(operations -> operations.declarations(rights));
    }

    @Override
    public Page<DialogStatus> dialogs(DialogFilter filter, @Nullable String after, int limit) {
        check(filter);
        int most = limit(limit);
        return search(after, cursor -> run(operations -> operations.dialogs.list(rights, filter, cursor, most)));
    }

    @Override
    public Page<ConnectionStatus> connections(@Nullable String after, int limit) {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        int most = limit(limit);
        return run(operations -> operations.transactions.connections(rights, after, most));
    }

    @Override
    public Page<TransactionStatus> transactions(@Nullable String after, int limit) {
        ManageRights.check(rights, Rights.ALL_TRANSACTIONS);
        int most = limit(limit);
        return run(operations -> operations.transactions.transactions(after, most));
    }

    @Override
    public Page<BranchStatus> inDoubt(@Nullable String after, int limit) {
        ManageRights.check(rights, Rights.ALL_TRANSACTIONS);
        int most = limit(limit);
        return run(operations -> operations.transactions.branches(after, most));
    }

    @Override
    public Page<GroupStatus> held(
            @Nullable Long connection, @Nullable String holderId, @Nullable String after, int limit) {
        int most = limit(limit);
        return run(operations -> operations.groups.held(rights, connection, holderId, after, most));
    }

    @Override
    public void setPolicy(String queue, QueuePolicy policy) {
        String deadLetters = given(policy, "policy").deadLetterQueue();
        checkName(deadLetters);
        // Otherwise a policy would be a way to send to any queue.
        if (!deadLetters.equals(QueuePolicy.DEFAULT.deadLetterQueue())) {
            ManageRights.check(rights, deadLetters);
        }
        policy.expiryQueue().ifPresent(name -> {
            checkName(name);
            ManageRights.check(rights, name);
        });
        boolean set = onQueue(queue, (operations, address) -> operations.setPolicy(address, policy));
        log(set, "set the policy of " + nameOf(queue));
    }

    @Override
    public void declare(Declaration declaration) {
        ManageRights.check(rights, given(declaration, "declaration").name());
        try {
            BodyCheck.checkDeclaration(declaration);
        } catch (IllegalArgumentException e) {
            throw new ManagementException(ManagementException.Kind.INVALID, String.valueOf(e.getMessage()), e);
        }
        boolean changed = run(operations -> operations.declare(rights, declaration));
        log(changed, "declared " + Text.quote(declaration.name()));
    }

    @Override
    public boolean drop(Declaration declaration) {
        given(declaration, "declaration");
        boolean done = run(operations -> operations.drop(rights, declaration));
        return log(done, "dropped the " + Declarations.describe(declaration));
    }

    @Override
    public boolean park(String queue, String group) {
        return log(onGroup(queue, group, Operations::park), "parked " + nameOf(queue, group));
    }

    @Override
    public boolean resume(String queue, String group) {
        return log(onGroup(queue, group, Operations::resume), "resumed " + nameOf(queue, group));
    }

    @Override
    public Progress resumeAll(String queue, @Nullable String after) {
        Progress step = onQueue(queue, (operations, address) -> operations.bulk.resumeAll(address, after));
        return log(step, "resumed groups of " + nameOf(queue));
    }

    @Override
    public Progress resumeByCause(String queue, String cause, @Nullable String after) {
        given(cause, "cause");
        Progress step = onQueue(
                queue,
                (operations, address) -> operations.bulk.resumeByCause(address, CausePatterns.parse(cause), after));
        return log(step, "resumed groups of " + nameOf(queue) + " with the cause " + cause);
    }

    @Override
    public boolean skip(String queue, String group, @Nullable Long message) {
        boolean done = onGroup(queue, group, (operations, key) -> {
            Optional<Long> first = operations.groups.status(key).flatMap(GroupStatus::firstMessage);
            return (message == null || first.equals(Optional.of(message))) && operations.skip(key);
        });
        return log(done, "skipped the first message of " + nameOf(queue, group));
    }

    @Override
    public boolean rollBackHolder(String queue, String group, @Nullable String holderId) {
        while (true) {
            Optional<Boolean> done = onGroup(queue, group, (operations, key) -> {
                boolean isMeant = holderId == null
                        || operations
                                .groups
                                .status(key)
                                .flatMap(GroupStatus::holderId)
                                .equals(Optional.of(holderId));
                return isMeant ? operations.rollBackHolder(key) : Optional.of(false);
            });
            if (done.isPresent()) {
                return log(done.get(), "rolled back the holder of " + nameOf(queue, group));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    @Override
    public boolean deleteState(String queue, String group, @Nullable Excerpt shown) {
        boolean done = onGroup(queue, group, (operations, key) -> {
            boolean isMeant = shown == null
                    || operations
                            .messages
                            .state(key)
                            .filter(state -> MessageViews.matches(state, shown))
                            .isPresent();
            return isMeant && operations.deleteState(key);
        });
        return log(done, "deleted the state of " + nameOf(queue, group));
    }

    @Override
    public boolean setState(String queue, String group, byte[] state) {
        given(state, "state");
        checkGroupId(group);
        boolean done = onGroup(queue, group, (operations, key) -> operations.setState(key, state));
        return log(done, "set the state of " + nameOf(queue, group));
    }

    @Override
    public boolean pause(String queue) {
        return log(onQueue(queue, Operations::pause), "paused " + nameOf(queue));
    }

    @Override
    public boolean resumeQueue(String queue) {
        return log(onQueue(queue, Operations::resumeQueue), "resumed " + nameOf(queue));
    }

    @Override
    public Progress purge(String queue, MessageView.@Nullable Filter filter, @Nullable String after) {
        MessageView.Filter which = filter == null ? MessageView.Filter.ALL : filter;
        Progress step = onQueue(queue, (operations, address) -> operations.bulk.purge(address, which, after));
        return log(step, "purged messages of " + nameOf(queue));
    }

    @Override
    public Progress deleteQueue(String queue, @Nullable String after) {
        long messages = onQueue(queue, (operations, address) -> {
            require(after == null, "A deletion takes one step, and has no cursor");
            return operations.bulk.delete(address);
        });
        log(true, "deleted " + nameOf(queue) + ", with messages: " + messages);
        return new Progress(messages, 0, Optional.empty());
    }

    @Override
    public Progress retryDeadLetters(
            String queue, @Nullable String origin, @Nullable String group, @Nullable String after) {
        return retry(queue, MessageView.Filter.deadLetters(origin, group), after);
    }

    @Override
    public Progress retry(String queue, MessageView.Filter filter, @Nullable String after) {
        given(filter, "filter");
        Progress step = onQueue(
                queue, (operations, address) -> operations.bulk.retryDeadLetters(rights, address, filter, after));
        return log(step, "retried dead letters of " + nameOf(queue));
    }

    @Override
    public Progress endDialogs(DialogFilter filter, Ending ending, @Nullable String after) {
        check(filter);
        given(ending, "ending");
        Progress step = run(operations -> operations.bulk.endDialogs(rights, filter, ending, after));
        return log(step, "ended sides of dialogs by " + ending + ", matching " + filter);
    }

    @Override
    public Progress replay(
            String queue,
            @Nullable String group,
            HistoryEntry.Direction direction,
            @Nullable Long first,
            @Nullable Long last,
            String target,
            @Nullable String after) {
        HistoryOperations.Replay replay = new HistoryOperations.Replay(
                group,
                given(direction, "direction") == HistoryEntry.Direction.SENT,
                first == null ? 1 : first,
                last == null ? Long.MAX_VALUE : last,
                address(target));
        require(
                replay.first() >= 1 && replay.first() <= replay.last(),
                "A range starts at 1 or later, and does not end before it starts");
        Progress step = onQueue(queue, (operations, address) -> {
            operations.manageRights.check(rights, replay.target());
            return operations.history.replay(address, replay, after);
        });
        return log(step, "replayed messages of " + nameOf(queue) + " to " + nameOf(target));
    }

    @Override
    public boolean cleanUpDialog(String handle) {
        DialogHandle parsed = DialogHandle.parse(given(handle, "handle"));
        boolean done = parsed != null && run(operations -> operations.cleanUp(rights, parsed));
        return log(done, "cleaned up " + parsed);
    }

    @Override
    public boolean decideHeuristically(Xid xid, boolean commit) {
        ManageRights.check(rights, Rights.ALL_TRANSACTIONS);
        BranchId id = ManagementJson.idOf(given(xid, "xid"));
        boolean decided = run(operations -> operations.decide(id, commit));
        if (decided) {
            LOG.warn("{} {} the XA branch {}", this, commit ? "committed" : "rolled back", id);
        }
        return decided;
    }

    @Override
    public boolean forgetBranch(Xid xid) {
        ManageRights.check(rights, Rights.ALL_TRANSACTIONS);
        BranchId id = ManagementJson.idOf(given(xid, "xid"));
        boolean done = run(operations -> operations.forget(id));
        return log(done, "forgot the XA branch " + id);
    }

    @Override
    public Optional<ClusterStatus> cluster() {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        if (broker.isStopping()) {
            throw new ManagementException(ManagementException.Kind.UNAVAILABLE, "The broker is closed");
        }
        return Optional.ofNullable(cluster).map(Cluster::status);
    }

    @Override
    public boolean handOver(@Nullable String node) {
        ClusterStatus status = cluster().orElseThrow(ManagementException::noCluster);
        if (status.role() == ClusterStatus.Role.LEADER && status.node().equals(node)) {
            return false;
        }
        requireNonNull(cluster).handOver(node);
        String successor = node == null ? "the follower that lagged least" : "node " + Text.quote(node);
        return log(true, "handed the lead over to " + successor);
    }

    @Override
    public void addNode(String node) {
        changeMembers(null, given(node, "node"));
        log(true, "added node " + Text.quote(node));
    }

    @Override
    public void removeNode(String name) {
        changeMembers(given(name, "name"), null);
        log(true, "removed node " + Text.quote(name));
    }

    @Override
    public void replaceNode(String name, String node) {
        changeMembers(given(name, "name"), given(node, "node"));
        log(true, "replaced node " + Text.quote(name) + " with " + Text.quote(node));
    }

    @Override
    public ConfigurationStatus configuration() {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        return reloader.status();
    }

    @Override
    public ConfigurationStatus reload() {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        return reloader.reload(this + " has asked for a reload");
    }

    @Override
    public List<RouteStatus> routes() {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        return run(operations -> operations.routes.routes());
    }

    @Override
    public Page<RemoteStatus> remoteBrokers(@Nullable String after, int limit) {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        int most = limit(limit);
        return run(operations -> operations.routes.remotes(after, most));
    }

    @Override
    public boolean applyRoute(String pattern) {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        given(pattern, "pattern");
        boolean done = run(operations -> operations.routes.apply(pattern));
        return log(done, "applied the route " + Text.quote(pattern));
    }

    @Override
    public boolean resetBroker(String name) {
        ManageRights.check(rights, Rights.WHOLE_BROKER);
        given(name, "name");
        boolean done = run(operations -> operations.routes.reset(name));
        return log(done, "reset the broker " + Text.quote(name));
    }

    @Override
    public String toString() {
        return rights.user().map(user -> "User " + Text.quote(user)).orElse("An operator") + " " + Text.escape(origin);
    }

    private void changeMembers(@Nullable String removed, @Nullable String added) {
        if (cluster().isEmpty()) {
            throw ManagementException.noCluster();
        }
        requireNonNull(cluster).changeMembers(removed, added);
    }

    private <T> T onQueue(String queue, BiFunction<Operations, Address, T> call) {
        Address address = address(queue);
        return run(operations -> {
            operations.manageRights.check(rights, address);
            return call.apply(operations, address);
        });
    }

    private <T> T onGroup(String queue, String group, BiFunction<Operations, GroupKey, T> call) {
        given(group, "group");
        return onQueue(queue, (operations, address) -> call.apply(operations, new GroupKey(address, group)));
    }

    /** A refusal is carried back to this thread as a value. */
    private <T> T run(Function<Operations, T> call) {
        Supplier<T> outcome = broker.host().<Supplier<T>>operate(operations -> {
            try {
                T result = call.apply(operations);
                return () -> result;
            } catch (ManagementException refusal) {
                return () -> {
                    throw new ManagementException(refusal.kind(), String.valueOf(refusal.getMessage()));
                };
            }
        });
        return outcome.get();
    }

    private static Page<MessageView> views(
            @Nullable String after, int bodyBytes, Function<@Nullable String, Page<MessageQueries.Copy>> step) {
        int bytes = bodyBytes(bodyBytes);
        return search(after, step).map(copy -> MessageViews.of(copy, bytes));
    }

    private static <T> Page<T> search(@Nullable String after, Function<@Nullable String, Page<T>> step) {
        long start = System.nanoTime();
        Page<T> page = step.apply(after);
        while (page.items().isEmpty() && page.next().isPresent() && System.nanoTime() - start < SEARCH_NANOS) {
            page = step.apply(page.next().get());
        }
        return page;
    }

    private boolean log(boolean done, String action) {
        if (done) {
            LOG.info("{} {}", this, action);
        }
        return done;
    }

    private Progress log(Progress step, String action) {
        log(step.done() > 0, action + ": " + step.done());
        return step;
    }

    private static String nameOf(String queue) {
        return "queue " + Text.quote(queue);
    }

    private static String nameOf(String queue, String group) {
        return "group " + Text.quote(group) + " of " + nameOf(queue);
    }
}
