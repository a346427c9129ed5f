package io.parley.broker.routes;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A route at one moment.
 *
 * @param pattern the names of the queues and services that it is for
 * @param to the brokers that it leads to now, which are none if it has yet to come into force
 * @param configured those that the configuration lists, which are none if it is to go
 * @param obstacle why the configured list is not yet in force, once that is known
 * @param depth the messages that wait for its brokers, whichever route they came by
 * @param oldestAge of the oldest of those
 * @param lastError the latest of its brokers' last errors, with that broker's name in front
 */
public record RouteStatus(
        String pattern,
        List<String> to,
        List<String> configured,
        Optional<String> obstacle,
        long depth,
        Optional<Duration> oldestAge,
        Optional<String> lastError) {}
