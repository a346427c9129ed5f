package io.parley.ra;

import jakarta.jms.JMSException;
import jakarta.jms.Topic;

/** A topic that a server makes as a JavaBean, and binds in JNDI. */
public final class AdministeredTopic extends AdministeredDestination implements Topic {
    private static final long serialVersionUID = 1L;

    @Override
    public String getTopicName() throws JMSException {
        return requireName();
    }
}
