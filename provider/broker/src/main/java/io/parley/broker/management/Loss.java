package io.parley.broker.management;

import java.util.Optional;

/**
 * What is known to have been in one group, and cannot be read.
 *
 * @param queue the name of a queue or a subscription
 * @param group empty for the queue's ungrouped messages
 */
public record Loss(String queue, Optional<String> group, long messages, long states) {}
