package io.parley.examples.lookup;

import io.parley.catalog.Service;
import io.parley.conversation.Conversations;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;

/** The services of the look-up. Each has a queue of the same name. */
public final class Services {
    public static final String CALLER = "Caller";
    public static final String INFORMATION = "GetEmployeeInformation";
    public static final String PAYROLL = "Payroll";
    public static final String BENEFITS = "Benefits";

    private Services() {}

    /** Declares them all, which is harmless to repeat. */
    public static void declare(ConnectionFactory factory) {
        try (JMSContext jms = factory.createContext()) {
            Conversations.of(jms)
                    .declare(
                            Service.named(CALLER),
                            Service.named(INFORMATION),
                            Service.named(PAYROLL).endingItself(),
                            Service.named(BENEFITS));
        }
    }
}
