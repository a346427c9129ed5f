package io.parley.broker.management;

import java.time.Duration;
import java.time.Instant;

/**
 * The broker at one moment. Its counts are the sums of those in {@link QueueDetails}.
 *
 * @param time by the broker's clock
 * @param traffic includes that of queues which have been deleted
 * @param inDoubt the XA branches that are prepared and not decided
 * @param memoryBytes an estimate of the heap that messages, groups and dialogs take
 * @param memoryBudgetBytes what they may take before sends are refused
 * @param diskRoomBytes what can be written before sends are refused
 * @param shortOfMemory whether sends lack memory now, or have lately
 * @param shortOfDisk the same, for disk space
 */
public record Overview(
        Instant time,
        Duration uptime,
        int connections,
        int queues,
        long depth,
        long groups,
        long freeGroups,
        long heldGroups,
        long backingOffGroups,
        long parkedGroups,
        long dialogs,
        long deadLetters,
        Traffic traffic,
        int inDoubt,
        long memoryBytes,
        long memoryBudgetBytes,
        long diskRoomBytes,
        boolean shortOfMemory,
        boolean shortOfDisk) {}
