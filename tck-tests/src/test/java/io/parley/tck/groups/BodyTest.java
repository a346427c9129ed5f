package io.parley.tck.groups;

import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.broker.management.QueuePolicy;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jms.destination.ParleyQueue;
import io.parley.tck.support.OverBothLinks;
import io.parley.tck.support.Receiver;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class BodyTest extends OverBothLinks {
    private static final AtomicBoolean READ = new AtomicBoolean();

    private static final class Tripwire implements Serializable {
        private static final long serialVersionUID = 1;

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            READ.set(true);
        }
    }

    @Test
    void aClassThatIsNotAllowedIsNeverReadAndItsMessageCanStillBeSettled() throws Exception {
        READ.set(false);
        broker.management().setPolicy(QUEUE, QueuePolicy.DEFAULT.withAttempts(1));
        Receiver receiver = receiver();
        receiver.jms.createProducer().send(queue, new Tripwire());
        receiver.settle();
        for (Message message : List.of(browsed(receiver), receiver.message())) {
            assertThatThrownBy(((ObjectMessage) message)::getObject)
                    .hasMessageContainingAll("Tripwire", "allowedClasses");
        }
        receiver.undo();
        Message dead = deadLetters().message();
        assertThatThrownBy(() -> dead.getBody(Serializable.class)).isInstanceOf(MessageFormatException.class);
        assertThat(READ).isFalse();

        JMSContext trusting =
                closeLater(new ParleyConnectionFactory(broker.url() + "?allowedClasses=" + Tripwire.class.getName())
                        .createContext());
        dead.acknowledge();
        trusting.createProducer().send(queue, dead);
        assertThat(trusting.createConsumer(queue).receiveBody(Serializable.class))
                .isInstanceOf(Tripwire.class);
        assertThat(READ).isTrue();
        assertThat(broker.management().queue("DLQ").orElseThrow().messages()).isZero();
    }

    private Receiver deadLetters() {
        return new Receiver(context(CLIENT_ACKNOWLEDGE), new ParleyQueue("DLQ"));
    }

    private Message browsed(Receiver receiver) throws JMSException {
        return (Message) receiver.jms.createBrowser(queue).getEnumeration().nextElement();
    }
}
