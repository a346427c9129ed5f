package io.parley.broker.management;

import java.util.List;

/**
 * What a data directory holds.
 *
 * @param messages those that can be read, once for each queue that has them
 * @param states the group state values that can be read
 * @param branches the XA branches that wait for their transaction manager
 * @param strays the messages whose queue or dialog was lost, which a salvage moves to the dead-letter queue
 * @param losses what cannot be read
 */
public record Census(long messages, long states, int branches, long strays, List<Loss> losses) {}
