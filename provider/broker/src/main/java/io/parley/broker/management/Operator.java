package io.parley.broker.management;

import java.util.Optional;

/**
 * Who is calling.
 *
 * @param user empty if the broker has no users, or the caller is in its process
 * @param managesBroker has the manage right on {@code broker}: for the overview, connections and temporary queues
 * @param managesTransactions has it on {@code transactions}: to list and decide them
 */
public record Operator(Optional<String> user, boolean managesBroker, boolean managesTransactions) {}
