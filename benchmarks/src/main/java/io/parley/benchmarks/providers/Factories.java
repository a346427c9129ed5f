package io.parley.benchmarks.providers;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.XAConnectionFactory;

/**
 * The ways to a broker.
 *
 * @param polling one for sessions that call {@code receive}, and have no listener
 * @param waiting one whose sessions wait until each acknowledgement is on disk
 */
public record Factories(
        ConnectionFactory usual, ConnectionFactory polling, ConnectionFactory waiting, XAConnectionFactory xa) {}
