package io.parley.tck.support;

import io.parley.broker.engine.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The real clock, which a test can push ahead. */
public final class TestClock implements Clock {
    private final AtomicLong elapsedNanos = new AtomicLong();
    private final AtomicLong wallMillis = new AtomicLong();

    @Override
    public long millis() {
        return System.currentTimeMillis() + wallMillis.get();
    }

    @Override
    public long nanos() {
        return System.nanoTime() + elapsedNanos.get();
    }

    void advance(Duration time) {
        elapsedNanos.addAndGet(time.toNanos());
        setWallClockBy(time);
    }

    /** Moves the wall clock alone, either way. */
    public void setWallClockBy(Duration step) {
        wallMillis.addAndGet(step.toMillis());
    }
}
