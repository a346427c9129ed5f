package io.parley.broker.simulation;

import io.parley.broker.engine.MemoryJournal;
import io.parley.broker.journal.Journal;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;

/**
 * The journal, and how much of it a crash would leave. A kill keeps what was flushed. A power cut keeps what was
 * synced, and any prefix of the rest. An item is never kept in part, which is the real journal's promise.
 */
final class Disk {
    /** Stops the broker wherever it is. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }

    private final World world;
    private MemoryJournal contents;
    private long flushed;
    private long synced;
    private long callsLeft = Long.MAX_VALUE;

    Disk(World world) {
        this.world = world;
        this.contents = new MemoryJournal(world.dice.spread(256, 16_384));
    }

    /** The journal as the engine sees it, any call of which may be its last. */
    Journal journal() {
        return (Journal)
                Proxy.newProxyInstance(Journal.class.getClassLoader(), new Class<?>[] {Journal.class}, this::intercept);
    }

    void crashAfter(int calls) {
        callsLeft = calls;
    }

    /** Returns the position that a sync which starts now will cover. */
    long flush() {
        contents.flush();
        flushed = contents.end();
        return flushed;
    }

    void finishSync(long position) {
        if (world.flaw != Flaw.NO_SYNC) {
            synced = position;
        }
    }

    /** What is left counts as synced, since a start forces it to disk. */
    void crash() {
        long kept = world.dice.any(List.of(flushed, synced, world.dice.between(synced, contents.end())));
        if (synced < contents.end()) {
            world.count(
                    kept == synced
                            ? Case.POWER_CUT_LOSING_ALL_UNSYNCED
                            : kept == flushed ? Case.KILL : Case.TORN_WRITE);
        }
        contents = contents.upTo(kept);
        flushed = contents.end();
        synced = flushed;
        callsLeft = Long.MAX_VALUE;
    }

    private Object intercept(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (--callsLeft < 0 && !world.healing) {
            throw new Crash();
        }
        try {
            return method.invoke(contents, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
