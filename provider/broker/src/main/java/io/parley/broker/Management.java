package io.parley.broker;

import static java.util.Objects.requireNonNull;

import io.parley.broker.engine.Operations;
import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.QueueStatus;
import io.parley.broker.runtime.BrokerThread;
import io.parley.catalog.Declaration;
import io.parley.protocol.Address;
import io.parley.protocol.BranchId;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Handle;
import io.parley.protocol.validation.BodyCheck;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.Xid;

/** An operator's calls. Each returns once its effect is on disk, and none can change the order in a group. */
public final class Management {
    private final BrokerThread broker;

    Management(BrokerThread broker) {
        this.broker = broker;
    }

    /** Sets what the queue does with messages that keep failing. The policy is stored with the queue. */
    public void setPolicy(String queue, QueuePolicy policy) {
        Address address = address(queue);
        requireNonNull(policy, "policy");
        broker.operate(operations -> operations.setPolicy(address, policy));
    }

    /** Tries a parked or backing-off group at once, with fresh attempts. Returns false if it was neither. */
    public boolean resume(String queue, String group) {
        GroupKey key = key(queue, group);
        return broker.operate(operations -> operations.resume(key));
    }

    /** Lets a queue that its policy stopped deliver again. Returns false if it was not stopped. */
    public boolean resumeQueue(String queue) {
        Address address = address(queue);
        return broker.operate(operations -> operations.resumeQueue(address));
    }

    /**
     * Moves a group's first message to the dead-letter queue, so that the group carries on. Returns false, and does
     * nothing, if the group has no message or a session holds it.
     */
    public boolean skip(String queue, String group) {
        GroupKey key = key(queue, group);
        return broker.operate(operations -> operations.skip(key));
    }

    /**
     * Rolls back the unit of work that has a group locked, which can then commit nothing. Returns false if none has,
     * or if it is a prepared XA branch; a
     * session that had only fetched the group ahead gives it back unharmed.
     */
    public boolean rollBackHolder(String queue, String group) {
        GroupKey key = key(queue, group);
        while (true) {
            Optional<Boolean> done = broker.operate(operations -> operations.rollBackHolder(key));
            if (done.isPresent()) {
                return done.get();
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    /**
     * Stores a service, a contract, a message type or a priority rule, in place of any of that kind and name.
     *
     * @throws IllegalArgumentException if a type's schema is not valid, or there are too many declarations
     */
    public void declare(Declaration declaration) {
        BodyCheck.checkDeclaration(requireNonNull(declaration, "declaration"));
        broker.operate(operations -> operations.declare(declaration)).ifPresent(reason -> {
            throw new IllegalArgumentException(reason);
        });
    }

    /** Ends one side of a dialog without telling the other. Returns false if no open side has that handle. */
    public boolean cleanUpDialog(String handle) {
        Handle parsed = Handle.parse(handle);
        return parsed != null && broker.operate(operations -> operations.cleanUp(parsed));
    }

    /** The XA branches that are in doubt, and those that an operator has decided and their manager not yet forgotten. */
    public List<BranchStatus> branches() {
        return broker.operate(Operations::branches);
    }

    /**
     * Commits or rolls back an XA branch that is in doubt, without its transaction manager, which may have decided
     * otherwise for the transaction's other resources. Returns false if the branch is not in doubt.
     */
    public boolean decideHeuristically(Xid xid, boolean commit) {
        BranchId id = BranchId.of(xid);
        return broker.operate(operations -> operations.decide(id, commit));
    }

    /** The queue as it is now, or nothing if it has not been used. */
    public Optional<QueueStatus> queue(String queue) {
        Address address = address(queue);
        return broker.operate(operations -> operations.queue(address));
    }

    /** The group as it is now, or nothing if it has no message, state or holder. */
    public Optional<GroupStatus> group(String queue, String group) {
        GroupKey key = key(queue, group);
        return broker.operate(operations -> operations.group(key));
    }

    /** The queue's groups that are stuck on a message which has used up its attempts. */
    public List<GroupStatus> parkedGroups(String queue) {
        Address address = address(queue);
        return broker.operate(operations -> operations.parkedGroups(address));
    }

    // Arguments are checked here, because an exception on the broker's thread stops the broker.
    private static Address address(String queue) {
        return Address.queue(requireNonNull(queue, "queue"));
    }

    private static GroupKey key(String queue, String group) {
        return new GroupKey(address(queue), requireNonNull(group, "group"));
    }
}
