package io.parley.examples.lookup;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;

/** Plain JMS, which knows nothing of dialogs. Its service is self-ending, so the broker ends its side for it. */
final class Payroll implements AutoCloseable {
    private final JMSContext jms;

    Payroll(ConnectionFactory factory) {
        jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
        jms.createConsumer(jms.createQueue(Services.PAYROLL)).setMessageListener(this::answer);
    }

    private void answer(Message request) {
        try {
            String reply = "employee " + request.getBody(String.class) + " is paid monthly";
            jms.createProducer().setJMSType("Reply").send(request.getJMSReplyTo(), reply);
            jms.commit();
        } catch (JMSException | JMSRuntimeException e) {
            System.err.println("Payroll will try again: " + e.getMessage());
            jms.rollback();
        }
    }

    @Override
    public void close() {
        jms.close();
    }
}
