package io.parley.broker.management;

import java.time.Instant;
import java.util.Optional;

/**
 * A connection at one moment.
 *
 * @param id the number by which logs and holders name it
 * @param origin where it comes from, for people to read
 * @param featureLevel the highest that its client understands
 * @param heldGroups those that its sessions have locked or reserved
 */
public record ConnectionStatus(
        long id,
        String origin,
        Optional<String> user,
        Optional<String> clientId,
        int featureLevel,
        Instant since,
        int sessions,
        int consumers,
        int heldGroups) {}
