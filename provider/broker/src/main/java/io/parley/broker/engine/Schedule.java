package io.parley.broker.engine;

import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What happens at a time on the wall clock: messages fall due or expire, and dialogs' alarms go off. */
final class Schedule {
    /** The wall clock can jump, so it is looked at again at least this often. */
    private static final long LONGEST_SLEEP_MILLIS = 1000;

    private final NavigableSet<Entry> delayed = byTime(entry -> entry.extras().dueMillis());
    private final NavigableSet<Entry> expiring = byTime(entry -> entry.extras().expirationMillis());
    private final NavigableSet<Dialog.Alarm> dialogAlarms = new TreeSet<>();
    private final Timers timers;
    private final Timers.Timer alarm = new Timers.Timer(this::setAlarm);
    private long alarmMillis = Long.MAX_VALUE;

    private long lastAlarm;

    Schedule(Timers timers) {
        this.timers = timers;
    }

    void delay(Entry entry) {
        delayed.add(entry);
        entry.group.queue.delayed++;
        wakeBy(entry.extras().dueMillis());
    }

    /** Called whenever a message starts to wait, since one that expires while it is out is left alone. */
    void watch(Entry entry) {
        if (entry.extras().expirationMillis() != 0) {
            expiring.add(entry);
            wakeBy(entry.extras().expirationMillis());
        }
    }

    void forget(Entry entry) {
        if (entry.extras().dueMillis() != 0) {
            delayed.remove(entry);
            entry.group.queue.delayed--;
        }
        if (entry.extras().expirationMillis() != 0) {
            expiring.remove(entry);
        }
    }

    Dialog.Alarm set(long atMillis, Endpoint endpoint) {
        return add(new Dialog.Alarm(atMillis, lastAlarm + 1, endpoint));
    }

    Dialog.Alarm add(Dialog.Alarm added) {
        lastAlarm = Math.max(lastAlarm, added.order());
        dialogAlarms.add(added);
        wakeBy(added.atMillis());
        return added;
    }

    void cancel(Dialog.@Nullable Alarm cancelled) {
        if (cancelled != null) {
            dialogAlarms.remove(cancelled);
        }
    }

    Dialog.@Nullable Alarm pollAlarm() {
        return !dialogAlarms.isEmpty() && dialogAlarms.first().atMillis() <= timers.wallMillis()
                ? dialogAlarms.pollFirst()
                : null;
    }

    List<Entry> delayedIn(Queue queue) {
        return delayed.stream()
                .filter(entry -> entry.group.queue == queue)
                .limit(queue.delayed)
                .toList();
    }

    @Nullable
    Entry pollDue() {
        return !delayed.isEmpty() && delayed.first().extras().dueMillis() <= timers.wallMillis()
                ? delayed.pollFirst()
                : null;
    }

    @Nullable
    Entry pollExpired() {
        return !expiring.isEmpty() && expiring.first().expiresBy(timers.wallMillis()) ? expiring.pollFirst() : null;
    }

    private void wakeBy(long millis) {
        if (millis < alarmMillis) {
            setAlarm();
        }
    }

    /** The alarm only wakes the engine, which looks here before it serves anyone. */
    private void setAlarm() {
        alarmMillis = Math.min(
                delayed.isEmpty() ? Long.MAX_VALUE : delayed.first().extras().dueMillis(),
                expiring.isEmpty() ? Long.MAX_VALUE : expiring.first().extras().expirationMillis());
        if (!dialogAlarms.isEmpty()) {
            alarmMillis = Math.min(alarmMillis, dialogAlarms.first().atMillis());
        }
        if (alarmMillis != Long.MAX_VALUE) {
            long now = timers.wallMillis();
            timers.set(alarm, Math.min(Math.max(alarmMillis, now) - now, LONGEST_SLEEP_MILLIS));
        }
    }

    private static NavigableSet<Entry> byTime(java.util.function.ToLongFunction<Entry> time) {
        return new TreeSet<>(Comparator.comparingLong(time).thenComparingLong(entry -> entry.id));
    }
}
