package io.parley.tck.servers.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Forwards slowly, so that an undeploy finds it busy. */
@MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "fragile"))
public class FragileBean implements MessageListener {
    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        try {
            Thread.sleep(200 + Math.floorMod(message.getBody(String.class).hashCode() * 37, 200));
        } catch (InterruptedException | JMSException e) {
            throw new EJBException(e);
        }
        jms.createProducer().send(jms.createQueue("survived"), message);
    }
}
