package io.parley.broker.engine;

import io.parley.broker.engine.record.Change;
import io.parley.broker.engine.record.Effect;
import io.parley.broker.engine.record.PartKind;
import io.parley.broker.management.QueuePolicy;
import io.parley.protocol.Address;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Handle;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records what follows by itself from the clock or from other records. None of it needs a sync of its own: if it is
 * lost, the same follows again after the restart.
 */
final class Housekeeping {
    private static final int SELF_ENDED_KEPT = 10_000;

    private final Store store;
    private final Timers timers;
    private final Agenda agenda;

    /** Where a reply would have gone, for the sides that the broker ended last. */
    private final Map<Handle, GroupKey> selfEnded = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Handle, GroupKey> eldest) {
            return size() > SELF_ENDED_KEPT;
        }
    };

    Housekeeping(Store store, Timers timers, Agenda agenda) {
        this.store = store;
        this.timers = timers;
        this.agenda = agenda;
    }

    /** Runs before anyone is served, so that nobody is offered what should no longer be there. */
    void run() {
        followClock();
        while (!agenda.orphans.isEmpty() || !agenda.ending.isEmpty()) {
            for (Entry entry; (entry = agenda.orphans.poll()) != null; ) {
                if (entry.place() == Entry.Place.WAITING) {
                    dispose(entry);
                }
            }
            Endpoint endpoint = agenda.ending.poll();
            if (endpoint != null && endpoint.endsItself()) {
                Endpoint far = endpoint.far();
                if (far.queue != null) {
                    selfEnded.put(endpoint.handle(), new GroupKey(far.queue.address, far.groupId()));
                }
                record(new Effect.Ended(endpoint.handle(), null, true, 0, 0));
            }
        }
    }

    /** Plain JMS code may acknowledge a message, and so be ended, before it replies. That reply must not fail. */
    @Nullable
    GroupKey farGroupOfSelfEnded(Handle handle) {
        return selfEnded.get(handle);
    }

    private void followClock() {
        Schedule schedule = store.schedule;
        for (Entry entry; (entry = schedule.pollDue()) != null; ) {
            store.record(new Change.Due(entry.id, store.backlog.newId()), Store.Keep.WRITTEN.when(entry.durable));
        }
        for (Entry entry; (entry = schedule.pollExpired()) != null; ) {
            if (entry.place() == Entry.Place.WAITING) {
                drop(entry);
            }
        }
        for (Dialog.Alarm alarm; (alarm = schedule.pollAlarm()) != null; ) {
            boolean lifetime = alarm.equals(alarm.endpoint().dialog.lifetime);
            long id = store.backlog.newId();
            store.backlog.newId();
            record(new Effect.Alarmed(alarm.endpoint().handle(), lifetime, id, timers.wallMillis()));
        }
    }

    private void dispose(Entry orphan) {
        DialogPart part = orphan.part();
        // It leaves from where a restart would find it, whatever move its holder has been shown.
        String group = part.endpoint.groupBeforePreview();
        if (group != null && !group.equals(orphan.group.key().id())) {
            store.backlog.regroup(orphan, orphan.group.queue.group(group));
        }
        QueuePolicy policy = orphan.group.queue.policy;
        if (policy.discardUndeliverable() || part.kind == PartKind.END || part.kind == PartKind.TIMER) {
            drop(orphan);
        } else {
            String reason = part.late ? "its dialog's lifetime had run out" : Store.SIDE_HAD_ENDED;
            Address target = Address.queue(policy.deadLetterQueue());
            store.record(new Change.DeadLettered(orphan.id, store.backlog.newId(), target, reason), Store.Keep.WRITTEN);
        }
    }

    private void drop(Entry entry) {
        store.record(new Change.Dropped(entry.id), Store.Keep.WRITTEN.when(entry.durable));
    }

    /** Synced, because a caller may be shown the side's new state. */
    private void record(Effect effect) {
        store.record(new Change.Happened(effect), Store.Keep.SYNCED);
    }
}
