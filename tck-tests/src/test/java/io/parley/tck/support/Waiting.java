package io.parley.tck.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for other threads. */
public final class Waiting {
    /** An upper bound that only a fault reaches. */
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    private Waiting() {}

    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE)
                .untilAsserted(assertion);
    }
}
