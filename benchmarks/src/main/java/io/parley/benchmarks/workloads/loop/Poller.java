package io.parley.benchmarks.workloads.loop;

import jakarta.jms.JMSException;
import javax.transaction.xa.XAException;

/** One session that asks for its requests. */
interface Poller {
    long POLL_MILLIS = 100;

    void start() throws JMSException;

    /** Receives, replies and commits, and returns whether there was a request. */
    boolean replyToOne(Shift shift) throws JMSException, XAException;

    void stop() throws JMSException;

    void close() throws JMSException;
}
