package io.parley.ra;

import jakarta.jms.JMSException;
import jakarta.jms.Queue;

/** A queue that a server makes as a JavaBean, and binds in JNDI. */
public final class AdministeredQueue extends AdministeredDestination implements Queue {
    private static final long serialVersionUID = 1L;

    @Override
    public String getQueueName() throws JMSException {
        return requireName();
    }
}
