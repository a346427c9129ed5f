package io.parley.broker.engine;

/** The engine's only source of time. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long millis() {
            return System.currentTimeMillis();
        }

        @Override
        public long nanos() {
            return System.nanoTime();
        }
    };

    /** Wall time since the epoch. It may jump, so it is used only for what must outlast a restart. */
    long millis();

    /** Elapsed time from any origin. It never goes back. */
    long nanos();
}
