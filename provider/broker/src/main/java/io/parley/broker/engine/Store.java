package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.broker.engine.record.Change;
import io.parley.broker.engine.record.StoredMessage;
import io.parley.broker.engine.record.StoredState;
import io.parley.broker.journal.Journal;
import io.parley.protocol.Address;
import io.parley.protocol.GroupKey;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The durable state. It changes only by applying a record, with the same code when live and on restart. */
final class Store {
    private static final int SCRATCH_BYTES = 64 << 10;

    private final Journal journal;
    private final Outbox outbox;
    private final Timers timers;
    private final Agenda agenda;
    private final Map<Address, Queue> queues = new HashMap<>();
    private final Long2ObjectHashMap<Entry> entries = new Long2ObjectHashMap<>();
    private final ByteBuf scratch = Unpooled.buffer(SCRATCH_BYTES);
    private long lastId;

    Store(Journal journal, Outbox outbox, Timers timers, Agenda agenda) {
        this.journal = journal;
        this.outbox = outbox;
        this.timers = timers;
        this.agenda = agenda;
    }

    void recover() {
        journal.replay(record -> apply(Change.CODEC.read(Unpooled.wrappedBuffer(record))));
    }

    /** The queue of that name, made on first use. */
    Queue queue(Address address) {
        return queues.computeIfAbsent(address, unused -> new Queue(address, agenda));
    }

    @Nullable
    Queue findQueue(Address address) {
        return queues.get(address);
    }

    @Nullable
    Group findGroup(GroupKey key) {
        Queue queue = queues.get(key.queue());
        return queue == null ? null : queue.groups.get(key.id());
    }

    long newId() {
        return ++lastId;
    }

    /** Stores bytes that mean nothing until a record names their position. */
    long put(byte[] payload) {
        return journal.appendPayload(payload);
    }

    byte[] get(long position) {
        return journal.readPayload(position);
    }

    /** Writes the change and applies it. No later output leaves before it is on disk. */
    void record(Change change) {
        recordLazily(change);
        outbox.require(journal.end());
    }

    /** For a change whose loss breaks no promise: it reaches the disk with the next sync. */
    void recordLazily(Change change) {
        Change.CODEC.write(scratch.clear(), change);
        journal.appendRecord(scratch.nioBuffer());
        if (scratch.capacity() > SCRATCH_BYTES) {
            scratch.clear().capacity(SCRATCH_BYTES);
        }
        apply(change);
    }

    private void apply(Change change) {
        if (change instanceof Change.Committed committed) {
            applyCommit(committed);
        } else if (change instanceof Change.Offered offered) {
            update(offered.messages(), entry -> entry.deliveries++);
        } else if (change instanceof Change.Returned returned) {
            update(returned.messages(), entry -> entry.deliveries--);
        } else if (change instanceof Change.Failed failed) {
            update(failed.blamed(), entry -> entry.attempts++);
            update(failed.suspects(), entry -> entry.suspect = true);
        } else if (change instanceof Change.HeldBack heldBack) {
            applyDelay(heldBack);
        } else if (change instanceof Change.Resumed resumed) {
            applyResume(group(resumed.group()));
        } else if (change instanceof Change.DeadLettered deadLetter) {
            update(new long[] {deadLetter.message()}, entry -> applyDeadLetter(entry, deadLetter));
        } else if (change instanceof Change.Stopped stopped) {
            Queue queue = queue(stopped.queue());
            queue.stopped = stopped.stopped();
            agenda.offerWork(queue.view);
        } else if (change instanceof Change.PolicySet set) {
            queue(set.queue()).policy = set.policy();
        }
    }

    private void applyCommit(Change.Committed committed) {
        update(committed.acknowledged(), this::remove);
        for (StoredMessage message : committed.messages()) {
            Group group = queue(message.queue()).groupFor(message.group(), message.priority());
            add(new Entry(message.id(), group, message.priority(), message.position(), Map.of()));
        }
        for (StoredState state : committed.states()) {
            Group group = group(state.group());
            group.statePosition = state.position();
            group.reschedule();
        }
    }

    private void applyDelay(Change.HeldBack heldBack) {
        Group group = group(heldBack.group());
        group.endDelay();
        setParked(group, heldBack.parked());
        Timers.Timer retry = new Timers.Timer(() -> endDelay(group));
        group.retry = retry;
        // One more, because the wall clock is cut to whole milliseconds and a retry is never early.
        timers.set(retry, Math.min(heldBack.untilMillis() - timers.wallMillis() + 1, heldBack.delayMillis()));
        group.reschedule();
    }

    private void applyResume(Group group) {
        Entry first = group.lane.first();
        if (first != null) {
            first.attempts = 0;
        }
        setParked(group, false);
        endDelay(group);
    }

    private void applyDeadLetter(Entry entry, Change.DeadLettered deadLetter) {
        remove(entry);
        GroupKey key = entry.group.key;
        Group group = queue(deadLetter.queue()).groupFor(key == null ? null : key.id(), entry.priority);
        Map<String, @Nullable Object> properties = Map.of(
                "JMS_ParleyOriginalQueue", entry.group.queue.address.name(),
                "JMS_ParleyDeadLetterReason", deadLetter.reason());
        add(new Entry(deadLetter.newId(), group, entry.priority, entry.position, properties));
    }

    private void add(Entry entry) {
        lastId = Math.max(lastId, entry.id);
        entries.put(entry.id, entry);
        entry.group.messages++;
        entry.group.queue.messages++;
        entry.group.enqueue(entry);
        entry.group.announce(entry.rank());
    }

    private void remove(Entry entry) {
        Group group = entry.group;
        entries.remove(entry.id);
        group.messages--;
        group.queue.messages--;
        if (entry.waiting) {
            group.dequeue(entry);
        }
        if (entry.attempts > 0 && (group.parked || group.retry != null)) {
            // What held the group back is gone.
            setParked(group, false);
            endDelay(group);
        }
        group.reschedule();
    }

    private static void endDelay(Group group) {
        group.endDelay();
        group.announce(group.lane.first() == null ? Long.MAX_VALUE : group.lane.rank());
    }

    private static void setParked(Group group, boolean parked) {
        group.parked = parked;
        if (parked) {
            group.queue.parked.add(group);
        } else {
            group.queue.parked.remove(group);
        }
    }

    private Group group(GroupKey key) {
        return queue(key.queue()).group(key.id());
    }

    private void update(long[] ids, Consumer<Entry> update) {
        for (long id : ids) {
            update.accept(requireNonNull(entries.get(id), "a record names a message that is not there"));
        }
    }
}
