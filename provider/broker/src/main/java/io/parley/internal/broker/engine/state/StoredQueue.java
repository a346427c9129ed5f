package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.Page;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.Traffic;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.support.ShardedMap;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where messages wait: a queue, a temporary queue or a subscription. */
public final class StoredQueue {
    public final Address address;
    public final boolean durable;
    public final MemoryAccount memory;

    /** What the scheduler keeps for it. */
    public @Nullable Object attachment;

    /** For each group id that sides of dialogs have chosen, the newest of them. */
    final ShardedMap<String, DialogSide> chosenGroups = new ShardedMap<>();

    /** The message of each group timer, until it is settled. It joins its group only when it is due, so that it stays small. */
    final NavigableMap<GroupTimer, StoredMessage> timers = new TreeMap<>();

    final NavigableSet<StoredGroup.State> statesByAge = new TreeSet<>();
    private final ShardedMap<String, StoredGroup> groups = new ShardedMap<>();
    private final @Nullable StoredGroup[] ungrouped = new StoredGroup[Limits.HIGHEST_PRIORITY + 1];
    private final Map<StoredGroup.RetryGroup.Slot, StoredGroup> retryGroups = new LinkedHashMap<>();

    private QueuePolicy policy;

    private Change.@Nullable StoppedBy stoppedBy;
    private RouteChange.@Nullable HomesSet homes;

    /** Whether an operator has set the policy, which then outlasts the configured one. */
    boolean policyStored;

    /** Set while commits add to it. */
    @Nullable
    QueueHistory history;

    boolean stopped;
    boolean paused;
    boolean deleted;
    int openSides;
    private long messages;
    private long delayed;
    private long deadLetters;

    /** What its messages' groups would take in an expiry queue. An expiry cannot be refused, so this is paid in advance. */
    private long expiryBytes;

    /** A bit for each priority that it has had since it was last empty. */
    private int priorities;

    /** That of the first message since it was last empty. */
    private long firstId;

    // These count from the broker's start.
    long enqueued;
    long acknowledged;
    long deadLettered;
    long duplicates;
    private long rolledBack;
    private long expired;

    StoredQueue(Address address, boolean durable, QueuePolicy policy, MemoryAccount memory) {
        this.address = address;
        this.durable = durable;
        this.policy = policy;
        this.memory = memory;
    }

    public QueuePolicy policy() {
        return policy;
    }

    public boolean stopped() {
        return stopped;
    }

    /** Null unless it is stopped, and also if the first release stopped it. */
    public Change.@Nullable StoppedBy stoppedBy() {
        return stoppedBy;
    }

    /** For people to read. */
    public String describeStop() {
        return "stopped by " + (stoppedBy == null ? "a message that" : stoppedBy.describe() + ", which")
                + " kept failing";
    }

    void setStoppedBy(Change.@Nullable StoppedBy stop) {
        memory.addIndex(HeapEstimates.of(stop) - HeapEstimates.of(stoppedBy));
        stoppedBy = stop;
    }

    /** How another broker spreads its groups, if one does. */
    public RouteChange.@Nullable HomesSet homes() {
        return homes;
    }

    void setHomes(RouteChange.@Nullable HomesSet next) {
        memory.addIndex(-HeapEstimates.ofHomes(homes));
        homes = next == null || next.brokers().isEmpty() ? null : next;
        memory.addIndex(HeapEstimates.ofHomes(homes));
    }

    /** Whether it holds what waits for another broker. */
    public boolean isTransmission() {
        return address.kind() == Address.Kind.TRANSMISSION;
    }

    public boolean paused() {
        return paused;
    }

    public boolean deleted() {
        return deleted;
    }

    public int openSides() {
        return openSides;
    }

    public long messages() {
        return messages;
    }

    public long delayed() {
        return delayed;
    }

    public long deadLetters() {
        return deadLetters;
    }

    public long firstId() {
        return firstId;
    }

    public long enqueued() {
        return enqueued;
    }

    /** Whether forgetting it would lose nothing but its counts. */
    public boolean isEmpty() {
        return messages == 0
                && openSides == 0
                && groups.size() == 0
                && history == null
                && address.kind() == Address.Kind.QUEUE
                && !(policyStored || paused || stopped || deleted);
    }

    /** Whether the oldest message is certain to rank first. */
    public boolean hasOnePriority() {
        return Integer.bitCount(priorities) <= 1;
    }

    public Traffic traffic() {
        return new Traffic(enqueued, acknowledged, rolledBack, deadLettered, expired, duplicates);
    }

    public void countExpiry() {
        expired++;
    }

    public void countRollback() {
        rolledBack++;
    }

    public @Nullable StoredGroup findGroup(String id) {
        return groups.get(id);
    }

    /** The group of that id, which is empty if there was none. */
    public StoredGroup group(String id) {
        StoredGroup group = groups.get(id);
        if (group == null) {
            group = new StoredGroup(this, id);
            groups.put(id, group);
            memory.addIndex(HeapEstimates.ofGroup(id));
        }
        return group;
    }

    public int groupCount() {
        return groups.size();
    }

    /** The messages of a group's timers, whether or not they have fired, by type. */
    public Stream<StoredMessage> timersOf(String group) {
        return Stream.iterate(
                        timers.ceilingEntry(new GroupTimer(group, "")),
                        entry -> entry != null && entry.getKey().group().equals(group),
                        entry -> timers.higherEntry(entry.getKey()))
                .map(Map.Entry::getValue);
    }

    public @Nullable QueueHistory history() {
        return history;
    }

    /** The groups with state that come after that time and id, the one that has been idle longest first. */
    public Stream<StoredGroup> statesAfter(long usedMillis, String id) {
        StoredGroup.State from = new StoredGroup.State(new StoredGroup(this, id), usedMillis);
        return Stream.iterate(statesByAge.higher(from), Objects::nonNull, statesByAge::higher)
                .map(state -> state.group);
    }

    /** The group with state that has been idle longest. */
    public @Nullable StoredGroup oldestState() {
        return statesByAge.isEmpty() ? null : statesByAge.first().group;
    }

    /** Up to so many ids each of its groups, of those that have dialogs, and of those that have timers. */
    public List<String> someGroupIds(int most) {
        List<String> ids = new ArrayList<>();
        Iterator<StoredGroup> made = groups.values();
        for (int left = most; left > 0 && made.hasNext(); left--) {
            ids.add(requireNonNull(made.next().id()));
        }
        Iterator<DialogSide> sides = chosenGroups.values();
        for (int left = most; left > 0 && sides.hasNext(); left--) {
            ids.add(sides.next().groupId());
        }
        timers.keySet().stream().limit(most).forEach(timer -> ids.add(timer.group()));
        return ids;
    }

    /** The queue may change between two of them. */
    public Iterator<StoredGroup> groupsWithKey() {
        return groups.values();
    }

    public Page<StoredGroup> groupsAfter(@Nullable String after, int limit, Predicate<StoredGroup> wanted) {
        return groups.page(after, limit, id -> id, wanted);
    }

    public List<StoredGroup> groupsWithoutKey() {
        return Stream.concat(Arrays.stream(ungrouped).filter(Objects::nonNull), retryGroups.values().stream())
                .toList();
    }

    /** A group that is always there, by which a checkpoint can name the queue. */
    public StoredGroup anyGroup() {
        return groupFor(null, 0);
    }

    /** A transmission queue keeps all its messages in one line. */
    StoredGroup groupFor(@Nullable String id, int priority) {
        return isTransmission() ? ungrouped(0) : id != null ? group(id) : ungrouped(priority);
    }

    private StoredGroup ungrouped(int priority) {
        StoredGroup group = ungrouped[priority];
        if (group == null) {
            group = new StoredGroup(this, null);
            ungrouped[priority] = group;
        }
        return group;
    }

    StoredGroup retryGroup(StoredGroup.RetryGroup.Slot slot) {
        return retryGroups.computeIfAbsent(slot, unused -> {
            memory.addIndex(HeapEstimates.GROUP_BYTES);
            return new StoredGroup.RetryGroup(this, slot);
        });
    }

    boolean forget(StoredGroup group) {
        String id = group.id();
        if (id != null && groups.remove(id, group)) {
            memory.addIndex(-HeapEstimates.ofGroup(id));
            return true;
        } else if (group instanceof StoredGroup.RetryGroup retry && retryGroups.remove(retry.slot, group)) {
            memory.addIndex(-HeapEstimates.GROUP_BYTES);
            return true;
        }
        return false;
    }

    /** Counts a message in (+1) or out (-1). */
    void count(StoredMessage message, int sign) {
        if (messages == 0) {
            priorities = 0;
            firstId = message.id;
        }
        priorities |= 1 << message.priority;
        messages += sign;
        delayed += message.isDelayed() ? sign : 0;
        deadLetters += message.isDeadLetter() ? sign : 0;
        enqueued += sign > 0 ? 1 : 0;
        countExpiryBytes(message, sign);
        GroupTimer timer = message.extras().timer();
        if (timer != null && sign > 0) {
            timers.put(timer, message);
        } else if (timer != null) {
            timers.remove(timer, message);
        }
    }

    /** Counts what a message would take in an expiry queue in (+1) or out (-1). */
    void countExpiryBytes(StoredMessage message, int sign) {
        if (message.extras().expirationMillis() != 0) {
            long bytes = sign * HeapEstimates.ofGroup(message.group.id());
            expiryBytes += bytes;
            memory.addStored(policy.expiryQueue().isPresent() ? bytes : 0);
        }
    }

    void setPolicy(QueuePolicy stored) {
        usePolicy(stored);
        policyStored = true;
    }

    void usePolicy(QueuePolicy next) {
        memory.addStored((next.expiryQueue().isPresent() ? expiryBytes : 0)
                - (policy.expiryQueue().isPresent() ? expiryBytes : 0));
        policy = next;
    }

    void forgetTraffic() {
        enqueued = 0;
        acknowledged = 0;
        rolledBack = 0;
        deadLettered = 0;
        expired = 0;
        duplicates = 0;
    }
}
