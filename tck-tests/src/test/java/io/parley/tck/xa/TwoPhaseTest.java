package io.parley.tck.xa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static javax.transaction.xa.XAResource.XA_OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.conversation.Conversations;
import io.parley.tck.support.OverBothLinks;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

class TwoPhaseTest extends OverBothLinks {

    private record Id(String text) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return text.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    @Test
    void aPreparedBranchKeepsItsWorkAndItsLockThroughARestart() throws JMSException, XAException {
        send("A1", "A2", "B1");
        try (XAJMSContext jms = broker.factory().createXAContext()) {
            XAResource resource = jms.getXAResource();
            resource.start(new Id("one"), TMNOFLAGS);
            Message message = jms.createConsumer(queue).receive(5000);
            Conversations.of(jms).groupOf(message).setState(new byte[] {7});
            jms.createProducer().send(jms.createQueue("replies"), message.getBody(String.class));
            resource.end(new Id("one"), TMSUCCESS);
            assertThat(resource.prepare(new Id("one"))).isEqualTo(XA_OK);
        }
        broker.restart();

        JMSContext other = transacted();
        JMSConsumer consumer = other.createConsumer(queue);
        assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("B1");
        assertThat(consumer.receiveNoWait()).isNull();

        XAResource recovery = closeLater(broker.factory().createXAContext()).getXAResource();
        Xid[] inDoubt = recovery.recover(TMSTARTRSCAN);
        assertThat(inDoubt).hasSize(1);
        recovery.commit(inDoubt[0], false);
        assertThat(other.createConsumer(other.createQueue("replies")).receiveBodyNoWait(String.class))
                .isEqualTo("A1");
        assertThat(consumer.receiveNoWait()).isNull();

        broker.advance(Duration.ofSeconds(5));
        Message next = consumer.receiveNoWait();
        assertThat(next.getBody(String.class)).isEqualTo("A2");
        assertThat(Conversations.of(other).groupOf(next).state()).hasValue(new byte[] {7});
    }
}
