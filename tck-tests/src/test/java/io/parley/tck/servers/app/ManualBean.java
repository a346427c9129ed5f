package io.parley.tck.servers.app;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.transaction.UserTransaction;

/** Manages its own transactions. It fails once, and then tries to reply inside a transaction and outside one. */
@MessageDriven(activationConfig = {@ActivationConfigProperty(propertyName = "destination", propertyValue = "manual")})
@TransactionManagement(TransactionManagementType.BEAN)
public class ManualBean implements MessageListener {
    @Inject
    private JMSContext jms;

    @Resource
    private UserTransaction transaction;

    @Override
    public void onMessage(Message message) {
        try {
            if (!message.getJMSRedelivered()) {
                throw new IllegalStateException("The first attempt fails on purpose");
            }
            String outcome = "sent";
            transaction.begin();
            try {
                jms.createProducer().send(message.getJMSReplyTo(), "inside");
            } catch (IllegalStateRuntimeException e) {
                outcome = e.getMessage();
            }
            transaction.commit();
            jms.createProducer().send(message.getJMSReplyTo(), outcome);
        } catch (Exception e) {
            throw new EJBException(e);
        }
    }
}
