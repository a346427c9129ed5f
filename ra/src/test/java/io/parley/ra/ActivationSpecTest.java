package io.parley.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.jms.destination.ParleyQueue;
import io.parley.jms.destination.ParleyTopic;
import jakarta.resource.spi.InvalidPropertyException;
import javax.naming.NamingException;
import org.junit.jupiter.api.Test;

class ActivationSpecTest {
    private final ParleyActivationSpec spec = new ParleyActivationSpec();

    @Test
    void everyFaultIsNamedAtOnce() {
        spec.setDestinationLookup(" ");
        spec.setDestinationType("jakarta.jms.Mailbox");
        spec.setAcknowledgeMode("Client-acknowledge");
        spec.setSubscriptionDurability("For ever");
        spec.setMaxSession(0);
        spec.setUrl("tcp://127.0.0.1:61616");

        assertThatThrownBy(spec::validate)
                .isInstanceOf(InvalidPropertyException.class)
                .hasMessageContainingAll(
                        "destinationLookup or destination must be set",
                        "destinationType must be Queue or Topic, but is 'Mailbox'",
                        "acknowledgeMode must be Auto-acknowledge or Dups-ok-acknowledge",
                        "subscriptionDurability must be Durable or NonDurable",
                        "maxSession must be at least 1",
                        "parley://");
    }

    @Test
    void aDurableSubscriptionNeedsANameAndATopic() {
        spec.setDestination("news");
        spec.setDestinationType("jakarta.jms.Queue");
        spec.setSubscriptionDurability("Durable");

        assertThatThrownBy(spec::validate).hasMessageContainingAll("needs a subscriptionName", "needs a topic");
    }

    @Test
    void caseSpacesAndTheOldPackageAreAccepted() throws Exception {
        spec.setDestination(" news ");
        spec.setDestinationType("javax.jms.Topic");
        spec.setAcknowledgeMode("auto-acknowledge ");

        spec.validate();

        assertThat(spec.findDestination()).isEqualTo(new ParleyTopic("news"));
    }

    @Test
    void anUnboundJndiNameIsNeverTakenForAQueuesName() throws Exception {
        spec.setDestination("queue/orders");
        assertThatThrownBy(spec::findDestination).isInstanceOf(NamingException.class);

        spec.setUseJNDI(false);
        assertThat(spec.findDestination()).isEqualTo(new ParleyQueue("queue/orders"));
    }
}
