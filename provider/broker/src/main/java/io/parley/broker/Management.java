package io.parley.broker;

import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ConnectionStatus;
import io.parley.broker.management.DialogFilter;
import io.parley.broker.management.DialogStatus;
import io.parley.broker.management.Ending;
import io.parley.broker.management.Excerpt;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.HistoryEntry;
import io.parley.broker.management.MessageView;
import io.parley.broker.management.MessageView.FailureCause;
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
import java.util.List;
import java.util.Optional;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can see and do. It comes from {@link Broker#management()}, or from {@link RemoteManagement} in
 * another process. Each call returns once its effect is on disk. None changes the order in a group, and only {@link
 * #rollBackHolder} and {@link #decideHeuristically} end a holder's work. A call that is refused throws {@link
 * io.parley.broker.management.ManagementException}.
 *
 * <p>A {@code queue} is a queue's name, or the {@linkplain QueueDetails#name name that is listed} for a subscription
 * or a temporary queue.
 *
 * <p>A list comes a {@link Page} at a time, with a {@code limit} of up to 1,000, or 0 for 100. Bulk work is done one
 * short step to a call, which returns its {@link Progress}. For both, {@code after} is null at first, and then the
 * {@code next} of the last answer.
 */
public interface Management {
    /** Whose calls these are, and which broker-wide rights they have. */
    Operator operator();

    /** The broker as a whole. */
    Overview overview();

    /**
     * The queues that the operator may manage, by name.
     *
     * @param kind null for all
     * @param containing text that the name must have, or null
     */
    Page<QueueDetails> queues(
            QueueDetails.@Nullable Kind kind, @Nullable String containing, @Nullable String after, int limit);

    /** All that is known of one queue. */
    QueueDetails inspect(String queue);

    /** The queue in brief, or nothing if it has not been used, or has been empty and unused for a while. */
    Optional<QueueStatus> queue(String queue);

    /** What the queue does with messages that keep failing. */
    QueuePolicy policy(String queue);

    /** The queue's groups: by id, or in no useful order once it has had more than 8,192. */
    Page<GroupStatus> groups(String queue, @Nullable String after, int limit);

    /**
     * The groups that are parked, then those in doubt for a second, those backing off, those that are being tried again
     * after a failure, and those held for 30 seconds. Last come the queues in which ungrouped messages have no reader.
     *
     * @param queue null for all that the operator may manage
     */
    Page<GroupStatus> stuck(@Nullable String queue, @Nullable String after, int limit);

    /**
     * The same groups, with one item for all those of a queue that fail with the same cause. The largest come first,
     * and then each other group by itself.
     *
     * @param queue null for all that the operator may manage
     */
    Page<GroupStatus.ByCause> stuckByCause(@Nullable String queue, @Nullable String after, int limit);

    /** The group as it is now, or nothing if it has no message, state, timer or holder. */
    Optional<GroupStatus> group(String queue, String group);

    /** Why the group is not moving. It has an answer for any group of a queue that exists. */
    GroupStatus why(String queue, String group);

    /**
     * Messages that are not yet acknowledged, oldest first. It locks nothing, and deserialises no object.
     *
     * @param group null for the whole queue. A delayed message is not in its group until it is due.
     * @param bodyBytes how much of each body to show: up to 1 MiB, or 0 for 1 KiB
     */
    Page<MessageView> browse(String queue, @Nullable String group, @Nullable String after, int limit, int bodyBytes);

    /**
     * The queue's messages that match, as {@link #browse} shows them. It looks through the whole queue, so to list a
     * group's waiting messages, browse is quicker.
     */
    Page<MessageView> search(String queue, MessageView.Filter filter, @Nullable String after, int limit, int bodyBytes);

    /** How many of the queue's messages match. Each page counts a part of the queue, with an item for each origin. */
    Page<MessageView.Count> count(String queue, MessageView.Filter filter, @Nullable String after);

    /** The group's committed state, if it has any, shown as {@link #browse} shows a body. */
    Optional<Excerpt> state(String queue, String group, int bodyBytes);

    /** The queue's groups that have state, the one that has been idle longest first. */
    Page<GroupStatus> states(String queue, @Nullable String after, int limit);

    /**
     * What a group has consumed and sent, in the order of the commits, for as long as the queue's policy retains that.
     *
     * @param group null for the messages that had no group
     * @param bodyBytes as for {@link #browse}
     */
    Page<HistoryEntry> history(String queue, @Nullable String group, @Nullable String after, int limit, int bodyBytes);

    /** The services, contracts, message types and priority rules whose names the operator may manage. */
    List<Declaration> declarations();

    /** The open sides of dialogs, on queues that the operator may manage, in no useful order. The limit counts dialogs. */
    Page<DialogStatus> dialogs(DialogFilter filter, @Nullable String after, int limit);

    /** The connections, oldest first. */
    Page<ConnectionStatus> connections(@Nullable String after, int limit);

    /** The units of work that have a message, a group or an XA branch, oldest first. */
    Page<TransactionStatus> transactions(@Nullable String after, int limit);

    /** The XA branches that are in doubt, and then those that an operator has decided and their manager not forgotten. */
    Page<BranchStatus> inDoubt(@Nullable String after, int limit);

    /**
     * The groups that are locked or reserved, in the queues that the operator may manage.
     *
     * @param connection only those of the sessions of the connection with this id, or null
     * @param holderId only those of this unit of work, or null
     */
    Page<GroupStatus> held(@Nullable Long connection, @Nullable String holderId, @Nullable String after, int limit);

    /** Sets what the queue does with messages that keep failing. The policy is stored with the queue. */
    void setPolicy(String queue, QueuePolicy policy);

    /** Stores a service, a contract, a message type or a priority rule, in place of any of that kind and name. */
    void declare(Declaration declaration);

    /**
     * Removes the declaration of that kind and name. Returns false if there is none. It is refused while a dialog or another
     * declaration uses it.
     */
    boolean drop(Declaration declaration);

    /**
     * Holds a group back until it is resumed, or its first message leaves. Returns false, and does nothing, if the
     * group has no message waiting or a session holds it.
     */
    boolean park(String queue, String group);

    /** Tries a group that is parked or has failed at once, with fresh attempts. Returns false for any other. */
    boolean resume(String queue, String group);

    /** Resumes the queue's groups that are parked or have failed when the first step is taken. */
    Progress resumeAll(String queue, @Nullable String after);

    /**
     * Resumes the queue's groups that {@link #stuckByCause} counts under a cause when the first step is taken.
     *
     * @param cause a {@link FailureCause#id}
     */
    Progress resumeByCause(String queue, String cause, @Nullable String after);

    /**
     * Moves a group's first message to the dead-letter queue, so that the group carries on. Returns false, and does
     * nothing, if the group has no message or a session holds it. A message that is damaged on disk is discarded.
     */
    default boolean skip(String queue, String group) {
        return skip(queue, group, null);
    }

    /**
     * The same, but only while that message is the first, since the group may have moved on since it was looked at.
     *
     * @param message from {@link GroupStatus#firstMessage}, or null for whichever is first
     */
    boolean skip(String queue, String group, @Nullable Long message);

    /**
     * Rolls back the unit of work that has a group locked, which can then commit nothing. Returns false if none has,
     * or if it is a prepared XA branch. A session that had only fetched the group ahead gives it back unharmed.
     */
    default boolean rollBackHolder(String queue, String group) {
        return rollBackHolder(queue, group, null);
    }

    /**
     * The same, but only if it is that unit of work, since another may have taken the group since it was looked at.
     *
     * @param holderId from {@link GroupStatus#holderId}, or null for whichever has the group
     */
    boolean rollBackHolder(String queue, String group, @Nullable String holderId);

    /** Deletes a group's state. Returns false, and does nothing, if it has none or a session holds the group. */
    default boolean deleteState(String queue, String group) {
        return deleteState(queue, group, null);
    }

    /**
     * The same, but only while the state has that size and begins so.
     *
     * @param shown from {@link #state}, or null for whatever it is
     */
    boolean deleteState(String queue, String group, @Nullable Excerpt shown);

    /** Replaces a group's state, or gives it some. Returns false, and does nothing, if a session holds the group. */
    boolean setState(String queue, String group, byte[] state);

    /** Makes the queue deliver nothing, while sends arrive and consumers wait. Returns false if it was paused. */
    boolean pause(String queue);

    /** Lets a queue that was paused, or that its policy stopped, deliver again. Returns false if it was neither. */
    boolean resumeQueue(String queue);

    /**
     * Discards the messages that the queue has when the first step is taken. It skips those that a session has, those
     * of held groups and of open dialogs, timers, and any behind these in their group. State stays.
     */
    default Progress purge(String queue, @Nullable String after) {
        return purge(queue, null, after);
    }

    /**
     * The same, for the messages that match.
     *
     * @param filter null for all
     */
    Progress purge(String queue, MessageView.@Nullable Filter filter, @Nullable String after);

    /**
     * Deletes a queue or a durable subscription, with its messages, state and stored policy. It is refused while there
     * is a consumer, a held group or an open dialog. It takes one step, which deletes everything or nothing, and counts
     * the messages.
     */
    Progress deleteQueue(String queue, @Nullable String after);

    /**
     * Moves dead letters, oldest first, to the end of their groups in the queues that they came from. It skips those
     * of dialogs, and those whose origin is gone or not the operator's to manage. It stops at a group that is held.
     *
     * @param queue the dead-letter queue
     * @param origin only those from this queue, or null
     * @param group only those of this group, or null
     */
    Progress retryDeadLetters(String queue, @Nullable String origin, @Nullable String group, @Nullable String after);

    /** Does the same as {@link #retryDeadLetters}, for the dead letters that match. */
    Progress retry(String queue, MessageView.Filter filter, @Nullable String after);

    /**
     * Sends part of a group's {@link #history} to the end of a queue, in order, as plain persistent messages with the property
     * JMS_ParleyReplayed. It skips the broker's own messages of dialogs, and any that is damaged.
     *
     * @param direction whether to send what the group received, which keeps the group's id, or what it sent
     * @param first the number of the first entry, or null for the oldest
     * @param last the number of the last entry, or null for the newest when the first step is taken
     * @param target the queue to send to
     */
    Progress replay(
            String queue,
            @Nullable String group,
            HistoryEntry.Direction direction,
            @Nullable Long first,
            @Nullable Long last,
            String target,
            @Nullable String after);

    /** Ends the sides of dialogs that the filter matches. It skips those whose group is held. */
    Progress endDialogs(DialogFilter filter, Ending ending, @Nullable String after);

    /** Ends one side of a dialog without telling the other. Returns false if no open side has that handle. */
    boolean cleanUpDialog(String handle);

    /**
     * Commits or rolls back an XA branch that is in doubt, without its transaction manager, which may have decided
     * otherwise for the transaction's other resources. Its groups are freed at once. Returns false unless the branch is
     * prepared and has no outcome.
     */
    boolean decideHeuristically(Xid xid, boolean commit);

    /**
     * Drops an XA branch that has its outcome, and waits for a transaction manager that is gone. If it has committed, its
     * groups are freed and its sends become receivable, whatever the database has done. Returns false for any other.
     */
    boolean forgetBranch(Xid xid);

    /**
     * The cluster as this node sees it, or nothing for a single broker. It needs no leader, though only a leader
     * answers over a connection.
     */
    Optional<ClusterStatus> cluster();

    /**
     * Makes another node the leader, and returns once it is. Every connection is dropped meanwhile, and open
     * transactions roll back. Returns false, and does nothing, if that node leads already.
     *
     * @param node null for the follower that lags least
     */
    boolean handOver(@Nullable String node);

    /**
     * Makes a member of a node that is running and has copied the data, and returns once it has caught up.
     *
     * @param node as {@code name=host:port}
     */
    void addNode(String node);

    /** Removes the member of that name, which need not be running and must not be the leader. */
    void removeNode(String name);

    /** Does {@link #removeNode} and {@link #addNode} in one step. */
    void replaceNode(String name, String node);

    /** What the last reload did, and when the certificates expire. It needs no leader, as {@link #cluster} needs none. */
    ConfigurationStatus configuration();

    /**
     * Reads the configuration files again, and returns once their users, rights, policies and certificates are in force.
     * If any file cannot be used, the call is refused and nothing changes. In a cluster it acts on one node.
     */
    ConfigurationStatus reload();

    /** The routes that are in force or configured, by pattern. */
    List<RouteStatus> routes();

    /** The brokers that this one forwards to, and those that have forwarded to it, by name. */
    Page<RemoteStatus> remoteBrokers(@Nullable String after, int limit);

    /**
     * Brings a changed route into force although groups would move. Their messages and state stay on their old brokers,
     * and new messages go to their new ones. Returns false if no change to that pattern's route is waiting.
     */
    boolean applyRoute(String pattern);

    /**
     * Gives up what has passed between this broker and another, after either was wiped or restored. Their dialogs get an
     * Error. What waits for a configured broker is then forwarded, even if it has arrived before. Any other broker is
     * forgotten, and what waits for it becomes dead letters. Returns false if nothing is known of that broker.
     */
    boolean resetBroker(String name);

    /** Every page of {@link #inDoubt}. */
    default List<BranchStatus> branches() {
        return Page.all(after -> inDoubt(after, Page.LARGEST)).toList();
    }

    /** All the queue's parked groups. */
    default List<GroupStatus> parkedGroups(String queue) {
        return queue(queue).isEmpty()
                ? List.of()
                : Page.all(after -> stuck(queue, after, Page.LARGEST))
                        .takeWhile(GroupStatus::parked)
                        .toList();
    }
}
