package io.parley.broker.management;

/**
 * Counts of messages since the broker started.
 *
 * @param rolledBack each time that a message was received and then put back
 * @param deadLettered those that left for a dead-letter queue
 */
public record Traffic(long enqueued, long acknowledged, long rolledBack, long deadLettered) {
    public static final Traffic NONE = new Traffic(0, 0, 0, 0);

    /** The sums. */
    public Traffic plus(Traffic other) {
        return new Traffic(
                enqueued + other.enqueued,
                acknowledged + other.acknowledged,
                rolledBack + other.rolledBack,
                deadLettered + other.deadLettered);
    }
}
