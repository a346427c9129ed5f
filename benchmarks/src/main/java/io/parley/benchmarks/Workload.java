package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import java.util.List;

/** Work to measure. To add one, implement this and list it in {@link Benchmarks}. */
interface Workload {
    /** The name on the command line and in the table. */
    String name();

    /** The numbers of sessions to try, a row for each. */
    default List<Integer> sessionCounts() {
        return List.of(1);
    }

    /** Whether the provider has what this work needs. If not, its cell is left empty. */
    default boolean suits(Provider provider) {
        return true;
    }

    /** Whether every provider must have an acknowledgement on disk before it delivers the next message. */
    default boolean waitsForAcknowledgements() {
        return false;
    }

    /**
     * Does about this many operations, checks their outcome, and leaves the broker empty.
     *
     * @return operations a second
     * @throws IllegalStateException if the provider did the work wrongly
     */
    double run(ConnectionFactory factory, int sessions, int operations) throws Exception;
}
