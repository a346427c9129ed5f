package io.parley.tck.servers.app;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Forwards what a durable subscription selects. */
@MessageDriven(
        activationConfig = {
            @ActivationConfigProperty(propertyName = "destination", propertyValue = "news"),
            @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Topic"),
            @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
            @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "reader"),
            @ActivationConfigProperty(propertyName = "clientId", propertyValue = "news-bean"),
            @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "wanted"),
            @ActivationConfigProperty(propertyName = "connectionFactoryLookup", propertyValue = "java:app/jms/xa")
        })
public class NewsBean implements MessageListener {
    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        jms.createProducer().send(jms.createQueue("read"), message);
    }
}
