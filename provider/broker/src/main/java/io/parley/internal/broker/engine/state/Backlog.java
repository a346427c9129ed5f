package io.parley.internal.broker.engine.state;

import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.Traffic;
import io.parley.internal.broker.engine.memory.DeadLetterProperties;
import io.parley.internal.broker.engine.memory.FailureCauses;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queues and their messages. Its public methods change nothing that a restart or a client could find. */
public final class Backlog {
    /** Saves the state as it was at one moment, and so must see each thing before a record changes it. */
    public interface OpenCheckpoint {
        void beforeChange(StoredDialog dialog);

        void beforeChange(StoredMessage message);

        void beforeRemoval(StoredMessage message);

        void beforeRemoval(KnownIds.KnownId id);

        /** The oldest message of the queue's history is about to go. */
        void beforeTrimming(StoredQueue queue);

        /** The message lives on under a new id. */
        void afterRenumbering(StoredMessage message);
    }

    private static final int POLICIES_AT_ONCE = 256;

    /** The use of state is dated to within this, so that a busy group seldom changes its place among the others. */
    private static final long USE_STEP_MILLIS = 1000;

    public final FailureCauses causes;
    final MemoryAccount memory;

    @SuppressWarnings("NullAway.Init") // The listener needs the store, and is set before anything is applied.
    StateListener listener;

    @Nullable
    OpenCheckpoint checkpoint;

    private final IncrementalSet<StoredGroup.State> withState = new IncrementalSet<>();

    private final Map<Address, StoredQueue> queues = new HashMap<>();
    /** The same, by the names that operators know. */
    private final NavigableMap<String, StoredQueue> listed = new TreeMap<>();

    private final MessageIndex messages;
    private final DeadLetterProperties deadLetterProperties;
    final Payloads payloads;
    private final Function<String, QueuePolicy> policies;
    private long lastId;

    /** The time that the last record gave, or 0 if none has. */
    long nowMillis;

    private Traffic deletedTraffic = Traffic.NONE;

    Backlog(Payloads payloads, MemoryAccount memory, Function<String, QueuePolicy> policies) {
        this.memory = memory;
        this.causes = new FailureCauses(memory);
        this.messages = new MessageIndex(memory);
        this.deadLetterProperties = new DeadLetterProperties(memory);
        this.payloads = payloads;
        this.policies = policies;
    }

    /** The queue of that name, made on first use. */
    public StoredQueue queue(Address address) {
        StoredQueue queue = queues.get(address);
        return queue != null ? queue : create(address, address.kind() == Address.Kind.QUEUE, address.name());
    }

    /** The policy of a queue or a topic, which need not exist. */
    public QueuePolicy policyOf(Address destination) {
        StoredQueue queue = queues.get(destination);
        return queue != null ? queue.policy() : policies.apply(destination.name());
    }

    /** Makes an empty queue with the policy that is configured for that destination. */
    public StoredQueue create(Address address, boolean durable, String destination) {
        StoredQueue queue = new StoredQueue(address, durable, policies.apply(destination), memory);
        memory.addIndex(HeapEstimates.ofQueue(address));
        queues.put(address, queue);
        listed.put(QueueNames.of(address), queue);
        listener.onQueueCreated(queue);
        return queue;
    }

    /** Gives the next queues that have no stored policy the configured one. Returns where it stopped, or null at the end. */
    public @Nullable String reloadPolicies(@Nullable String after, Topics topics) {
        List<StoredQueue> next = new ArrayList<>();
        for (Iterator<StoredQueue> rest = queuesAfter(after); rest.hasNext() && next.size() < POLICIES_AT_ONCE; ) {
            next.add(rest.next());
        }
        for (StoredQueue queue : next) {
            Subscription subscription = topics.find(queue.address);
            QueuePolicy policy =
                    policies.apply((subscription == null ? queue.address : subscription.terms.topic()).name());
            if (!queue.policyStored && !policy.equals(queue.policy())) {
                queue.usePolicy(policy);
                listener.onQueueChanged(queue);
            }
        }
        return next.size() < POLICIES_AT_ONCE ? null : QueueNames.of(next.get(next.size() - 1).address);
    }

    /** The queue is gone at once, and its memory is freed in steps. What a session has received vanishes when it settles. */
    void delete(Address address) {
        StoredQueue queue = queues.remove(address);
        if (queue != null) {
            queue.deleted = true;
            queue.setStoppedBy(null);
            queue.setHomes(null);
            listed.remove(QueueNames.of(address));

            memory.addIndex(-HeapEstimates.ofQueue(address));
            deletedTraffic = deletedTraffic.plus(queue.traffic());
            listener.onQueueDeleted(queue);
        }
    }

    /** An empty queue is the same as none, so this needs no record. */
    public void forgetIfEmpty(StoredQueue queue) {
        if (queue.isEmpty()) {
            delete(queue.address);
        }
    }

    /** Frees a message whose queue has been deleted. */
    public void free(StoredMessage message) {
        checkDeleted(message.queue());
        remove(message);
    }

    /** Frees the state of a group whose queue has been deleted. */
    public void freeState(StoredGroup group) {
        checkDeleted(group.queue);
        setState(group, Location.NONE);
    }

    static void checkDeleted(StoredQueue queue) {
        if (!queue.deleted) {
            throw new IllegalStateException("Only a record can take something from " + queue.address);
        }
    }

    /** Starts to go through the groups that have state. */
    public IncrementalSet<StoredGroup.State>.Round beginRoundOfStates() {
        return withState.beginRound();
    }

    /** The same properties, in a map that other dead letters may share. */
    Map<String, @Nullable Object> share(Map<String, @Nullable Object> properties) {
        return deadLetterProperties.share(properties);
    }

    @Nullable
    public StoredQueue findQueue(Address address) {
        return queues.get(address);
    }

    @Nullable
    public StoredGroup findGroup(GroupKey key) {
        StoredQueue queue = queues.get(key.queue());
        return queue == null ? null : queue.findGroup(key.id());
    }

    @Nullable
    public StoredMessage findMessage(long id) {
        return messages.get(id);
    }

    public @Nullable StoredMessage messageAfter(long id) {
        return messages.after(id);
    }

    /** It may be another queue's, but none of this one's is left out. */
    public @Nullable StoredMessage messageAfter(long id, StoredQueue queue) {
        return messages.after(id, queue);
    }

    public Collection<StoredQueue> queues() {
        return Collections.unmodifiableCollection(queues.values());
    }

    /** In the order of the names that operators know. */
    public Iterator<StoredQueue> queuesAfter(@Nullable String name) {
        return (name == null ? listed : listed.tailMap(name, false)).values().iterator();
    }

    public Traffic deletedTraffic() {
        return deletedTraffic;
    }

    /** What a replay has counted happened before this start. */
    public void forgetTraffic() {
        deletedTraffic = Traffic.NONE;
        queues.values().forEach(StoredQueue::forgetTraffic);
    }

    public long nowMillis() {
        return nowMillis;
    }

    public long lastId() {
        return lastId;
    }

    public long newId() {
        return ++lastId;
    }

    /** Returns the base that the ids follow. */
    public long reserveIds(int count) {
        lastId += count;
        return lastId - count;
    }

    /** Keeps new messages from getting these ids, though the messages that had them did not outlive a restart. */
    void retireIds(long... ids) {
        for (long id : ids) {
            lastId = Math.max(lastId, id);
        }
    }

    /** Where a message goes, unless that has been deleted since it was sent. */
    @Nullable
    public StoredQueue target(Address address) {
        return address.kind() == Address.Kind.QUEUE ? queue(address) : queues.get(address);
    }

    void add(StoredMessage message) {
        lastId = Math.max(lastId, message.id);
        messages.add(message);
        count(message, 1);
        DialogSide side = message.side();
        if (side != null) {
            side.add(message);
        }
        listener.onAdded(message);
    }

    /** Counts a message in (+1) or out (-1), everywhere. */
    private void count(StoredMessage message, int sign) {
        memory.addIndex(sign * message.heapBytes());
        message.group.messages += sign;
        message.group.queue.count(message, sign);
        payloads.count(message, sign);
        DialogPart part = message.extras().part();
        if (part != null) {
            part.side.dialog.use(sign, memory);
        }
        if (message.isDeadLetter()) {
            deadLetterProperties.count(message.extras().properties(), sign);
        }
    }

    /** On restart, a record may name messages that were not durable or whose queue has been deleted. */
    void update(long id, Consumer<StoredMessage> update) {
        StoredMessage message = messages.get(id);
        if (message != null) {
            if (checkpoint != null) {
                checkpoint.beforeChange(message);
            }
            update.accept(message);
        }
    }

    void update(long[] ids, Consumer<StoredMessage> update) {
        for (long id : ids) {
            update(id, update);
        }
    }

    /** Takes a message away for good, and returns it if it was there. */
    @Nullable
    StoredMessage remove(long id) {
        StoredMessage message = messages.get(id);
        if (message != null) {
            if (checkpoint != null) {
                checkpoint.beforeRemoval(message);
            }
            remove(message);
        }
        return message;
    }

    void remove(StoredMessage message) {
        messages.remove(message);
        causes.remove(message.id);
        count(message, -1);
        DialogSide side = message.side();
        if (side != null) {
            side.remove(message);
        }
        listener.onRemoved(message);
        resumeIfHeldBy(message);
    }

    /** Adds a message that has just been removed to the end of a queue. */
    void addAgain(StoredMessage removed, long newId, StoredQueue target, StoredMessage.Extras extras) {
        StoredGroup group = target.groupFor(removed.groupId(), removed.priority);
        add(new StoredMessage(newId, group, removed.priority, removed.location, removed.durable, extras));
        if (checkpoint != null) {
            checkpoint.afterRenumbering(removed);
        }
    }

    void setState(StoredGroup group, long location) {
        setState(group, location, nowMillis);
    }

    void setState(StoredGroup group, long location, long usedMillis) {
        StoredGroup.State state = group.state;
        if (state == null && location != Location.NONE) {
            state = new StoredGroup.State(group, roundUp(usedMillis));
            group.state = state;
            withState.add(state);
            group.queue.statesByAge.add(state);
            memory.addIndex(HeapEstimates.STATE_BYTES);
        }
        relocateState(group, location);
        if (state != null && location == Location.NONE) {
            group.state = null;
            withState.remove(state);
            group.queue.statesByAge.remove(state);
            memory.addIndex(-HeapEstimates.STATE_BYTES);
        }
        noteUse(group, usedMillis);
        listener.onNewState(group);
    }

    /** Keeps the group's state, if it has any, from counting as idle before that time. */
    void noteUse(StoredGroup group, long millis) {
        StoredGroup.State state = group.state;
        if (state != null && state.usedMillis < millis) {
            group.queue.statesByAge.remove(state);
            state.usedMillis = roundUp(millis);
            group.queue.statesByAge.add(state);
        }
    }

    private static long roundUp(long millis) {
        return millis + Math.floorMod(-millis, USE_STEP_MILLIS);
    }

    /** The same value is now at another location. */
    public void relocateState(StoredGroup group, long location) {
        if (group.state != null) {
            payloads.replace(group.state.location, location);
            group.state.location = location;
        }
    }

    /** The same content is now at another location. */
    public void relocate(StoredMessage message, long location) {
        payloads.replace(message.location, location);
        message.location = location;
    }

    /** Moves a message to another group of its queue, where it is as old as it was. */
    void regroup(StoredMessage message, StoredGroup target) {
        StoredGroup source = message.group;
        transfer(message, target);
        listener.onGroupChanged(source);
        listener.onGroupChanged(target);
    }

    /** The same, for one of many. The caller then tells the listener that both groups have changed. */
    void transfer(StoredMessage message, StoredGroup target) {
        StoredGroup source = message.group;
        source.messages--;
        target.messages++;
        source.queue.countExpiryBytes(message, -1);
        message.group = target;
        source.queue.countExpiryBytes(message, 1);
        listener.onRegrouped(message, source);
    }

    /** Holds back the message's group or, if it has none, the message alone. */
    void holdBack(StoredMessage message, Change.HeldBack terms) {
        if (!message.group.hasKey()) {
            StoredGroup slot = message.queue()
                    .retryGroup(
                            new StoredGroup.RetryGroup.Slot(message.priority, message.attempts(), terms.untilMillis()));
            if (slot != message.group) {
                regroup(message, slot);
            }
        } else {
            message.group.lastFailed = message;
        }
        message.group.parked = terms.parked();
        listener.onHeldBack(message.group, terms);
    }

    void resume(StoredGroup group) {
        group.parked = false;
        listener.onResumed(group);
    }

    /** Lets a group go on, if this message, which is leaving it, is what held it back. */
    void resumeIfHeldBy(StoredMessage message) {
        if (message.group.lastFailed == message) {
            message.group.lastFailed = null;
            resume(message.group);
        }
    }
}
