package io.parley.broker.engine;

import io.parley.broker.journal.Location;

/**
 * Tries a new selector on the messages that were already waiting, oldest first. It goes a stretch at a time and only
 * while someone waits, so a deep backlog neither stalls the broker nor fills its memory with matches.
 */
final class Sifter {
    /** A stretch reads about this much, with each message that is only passed over counting as a small one. */
    private static final long STRETCH_BYTES = 2 << 20;

    private static final long PASSING_BYTES = 64;
    private static final long DECODING_BYTES = 512;

    private final Backlog backlog;
    private final Timers timers;

    Sifter(Backlog backlog, Timers timers) {
        this.backlog = backlog;
        this.timers = timers;
    }

    /** Says whether the waiter may yet find a match among the messages that have not been tried, and looks for one. */
    boolean lookFor(Waiter waiter) {
        boolean looking = false;
        for (View view : waiter.views) {
            if (!view.isComplete()) {
                looking = true;
                if (view.nextStretch == null) {
                    arrange(view, 0);
                }
            }
        }
        return looking;
    }

    void sift(View view) {
        sift(view, 0);
    }

    /** Goes as much further as messages have been added since the last stretch, or senders could stay ahead for ever. */
    private void sift(View view, long added) {
        for (long count = 0; count < added && !view.isComplete(); count++) {
            tryNext(view);
        }
        for (long bytes = 0; bytes < STRETCH_BYTES && !view.isComplete(); ) {
            bytes += tryNext(view);
        }
    }

    /** Returns what that cost. */
    private long tryNext(View view) {
        Entry entry = backlog.entryAfter(view.triedThrough, view.queue);
        view.triedThrough = entry == null ? Long.MAX_VALUE : entry.id;
        if (entry == null || entry.group.queue != view.queue || entry.place() != Entry.Place.WAITING) {
            return PASSING_BYTES;
        }
        view.consider(entry, backlog.headersOf(entry));
        return DECODING_BYTES + Location.bytes(entry.location);
    }

    private void arrange(View view, long delayMillis) {
        long lastId = backlog.lastId();
        view.nextStretch = new Timers.Timer(() -> goOn(view, backlog.lastId() - lastId));
        timers.set(view.nextStretch, delayMillis);
    }

    private void goOn(View view, long added) {
        view.nextStretch = null;
        if (view.closed || view.waiters.isEmpty()) {
            return;
        }
        boolean hadWork = view.hasFreeWork();
        sift(view, added);
        view.queue.agenda.wakeAll(view);
        // The pause lets requests in. A match that has just been found is about to be taken, and then nobody waits.
        if (!view.isComplete()) {
            arrange(view, hadWork || !view.hasFreeWork() ? 1 : 0);
        }
    }
}
