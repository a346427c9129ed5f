package io.parley.broker.management;

/**
 * A queue at one moment.
 *
 * @param messages those not yet acknowledged
 * @param groups those with a message, state or a holder
 * @param dialogs the open sides of dialogs that receive from it
 * @param stopped whether its policy has stopped it
 */
public record QueueStatus(String name, long messages, int groups, int dialogs, boolean stopped) {}
