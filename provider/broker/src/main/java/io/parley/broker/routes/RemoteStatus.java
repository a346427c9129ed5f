package io.parley.broker.routes;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Another broker at one moment. The messages that wait for it are in the queue {@code transmission:} followed by its name.
 *
 * @param name as in the configuration. That of a broker which dials this one starts with {@code from:}.
 * @param id of its data, once the two have met
 * @param user whom it logs in as, if it dials this one
 * @param connected whether the two are forwarding to each other
 * @param depth the messages that it has not yet confirmed
 * @param oldestAge of the oldest of those, from its sender's time
 * @param dialogs those that have a side there
 * @param lastError stays after the fault has passed, until this broker restarts
 */
public record RemoteStatus(
        String name,
        Optional<String> id,
        Optional<String> user,
        boolean connected,
        long depth,
        Optional<Duration> oldestAge,
        int dialogs,
        Optional<String> lastError,
        Optional<Instant> lastErrorAt) {}
