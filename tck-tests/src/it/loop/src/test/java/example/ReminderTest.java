package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.parley.conversation.Conversations;
import io.parley.junit.TemporaryBroker;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReminderTest {
    @RegisterExtension
    final TemporaryBroker broker = new TemporaryBroker();

    @Test
    void theTimerFiresAfterADay() throws JMSException {
        try (JMSContext jms = broker.connectionFactory().createContext()) {
            Conversations conversations = Conversations.of(jms);
            conversations.declareService("shop");
            conversations.declareService("customer");
            conversations.dialog("shop", "customer").begin().setTimer(Duration.ofDays(1));

            JMSConsumer shop = jms.createConsumer(jms.createQueue("shop"));
            assertNull(shop.receiveNoWait());
            broker.advance(Duration.ofDays(1));
            assertEquals("parley:DialogTimer", shop.receiveNoWait().getJMSType());
        }
    }
}
