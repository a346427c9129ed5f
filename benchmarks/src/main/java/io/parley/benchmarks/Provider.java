package io.parley.benchmarks;

import jakarta.jms.ConnectionFactory;
import java.util.List;

/** A product under test. To add one, implement this and list it in {@link Benchmarks}. */
interface Provider {
    /** The ways to a broker: the provider's usual one, and one that waits until each acknowledgement is on disk. */
    record Factories(ConnectionFactory usual, ConnectionFactory waiting) {}

    /** The name on the command line and in the table. */
    String name();

    /** The set-ups to try. The best one of each row stands for the provider. */
    List<String> setUps();

    /** Starts a broker that syncs every commit to the disk, and returns the ways to it. */
    Factories start(String setUp, Sandbox sandbox) throws Exception;
}
