package io.parley.benchmarks.workloads.loop;

import jakarta.jms.JMSException;
import javax.transaction.xa.XAException;

/** Marks where one session's transactions begin and end. A local transaction needs only its commit. */
interface Transactions {
    default void begin() throws XAException {}

    void commit() throws JMSException, XAException;

    /** Ends one that did nothing. */
    default void abandon() throws XAException {}
}
