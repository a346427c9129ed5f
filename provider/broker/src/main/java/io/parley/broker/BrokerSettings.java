package io.parley.broker;

import io.parley.broker.engine.Clock;
import io.parley.broker.journal.chronicle.ChronicleJournal;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link Broker} starts. Begin with {@link #in}.
 *
 * @param directory where the journal is
 * @param segmentBytes the size of the journal's files
 * @param clock replaced only by tests
 * @param config a parley.toml, if there is one
 */
public record BrokerSettings(
        Path directory,
        long segmentBytes,
        Clock clock,
        @Nullable Path config) {

    /** The defaults, for a data directory. */
    public static BrokerSettings in(Path directory) {
        return new BrokerSettings(directory, ChronicleJournal.DEFAULT_SEGMENT_BYTES, new SystemClock(), null);
    }

    /** Sets the size of the journal's files, from 64 KiB to 512 MiB. */
    public BrokerSettings withSegmentBytes(long bytes) {
        return new BrokerSettings(directory, bytes, clock, config);
    }

    /** Sets the clock. */
    public BrokerSettings withClock(Clock replacement) {
        return new BrokerSettings(directory, segmentBytes, replacement, config);
    }

    /** Sets the parley.toml that the broker reads when it starts, or null for none. */
    public BrokerSettings withConfig(@Nullable Path file) {
        return new BrokerSettings(directory, segmentBytes, clock, file);
    }
}
