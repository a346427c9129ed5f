package io.parley.tck.servers.app;

import io.parley.conversation.Conversations;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Replies on the dialog through a session that is not the delivery's, and rolls its first attempt back. */
@MessageDriven(activationConfig = {@ActivationConfigProperty(propertyName = "destination", propertyValue = "replying")})
public class DialogBean implements MessageListener {
    @Inject
    private JMSContext jms;

    @Resource
    private MessageDrivenContext context;

    @Override
    public void onMessage(Message message) {
        try {
            int attempt = message.getIntProperty("JMSXDeliveryCount");
            jms.createProducer()
                    .send(message.getJMSReplyTo(), message.getBody(String.class) + " at attempt " + attempt);
            Conversations.of(message).dialogOf(message).end();
            if (attempt == 1) {
                context.setRollbackOnly();
            }
        } catch (JMSException e) {
            throw new EJBException(e);
        }
    }
}
