package io.parley.broker.management;

import java.time.Duration;
import java.util.Optional;

/**
 * A group at one moment.
 *
 * @param messages those not yet acknowledged, whether waiting or with the holder
 * @param holder describes the session that has the group locked or reserved
 * @param attempts the failures of the first waiting message
 * @param retryIn how much longer the group is held back after a failure
 * @param parked whether its first message has used up its attempts
 */
public record GroupStatus(
        String id,
        int messages,
        boolean hasState,
        Optional<String> holder,
        int attempts,
        Optional<Duration> retryIn,
        boolean parked) {}
