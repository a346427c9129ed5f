package io.parley.tck.groups;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.conversation.Group;
import io.parley.jms.destination.ParleyTopic;
import io.parley.tck.support.OverBothLinks;
import io.parley.tck.support.Receiver;
import io.parley.tck.support.Texts;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Test;

class SubscriptionTest extends OverBothLinks {
    private final Topic topic = new ParleyTopic("news");

    @Test
    void eachSubscriptionLocksItsGroupsForItself() throws Exception {
        Receiver first = sharer("one");
        Receiver second = sharer("one");
        Receiver apart = sharer("two");
        publish("A1", "A2", "B1");
        first.gets("A1");
        second.gets("B1").getsNothing();
        apart.gets("A1", "A2", "B1");
        first.undo();
        second.gets("A1#2", "A2");
    }

    @Test
    void stateBelongsToOneSubscriptionAndLastsAsLongAsThat() throws Exception {
        Receiver one = sharer("one");
        Receiver two = sharer("two");
        publish("A1", "A2", "A3");
        group(one).setState(new byte[] {1});
        one.settle().jms.close();
        assertThat(group(two).state()).isEmpty();
        two.jms.close();
        broker.restart();
        Receiver again = sharer("one");
        assertThat(group(again).state().orElseThrow()).containsExactly(1);
        again.settle().consumer.close();
        again.jms.unsubscribe("one");
        Receiver fresh = sharer("one");
        publish("A4");
        assertThat(group(fresh).state()).isEmpty();
    }

    @Test
    void aChangedOrRemovedSubscriptionLeavesNothingBehind() throws Exception {
        JMSContext context = transacted();
        context.createSharedDurableConsumer(topic, "colour", "JMSXGroupID = 'R'")
                .close();
        publish("Red");
        broker.restart();
        Receiver blue = new Receiver(
                transacted(), queue, jms -> jms.createSharedDurableConsumer(topic, "colour", "JMSXGroupID = 'B'"));
        publish("Red", "Blue");
        blue.gets("Blue").getsNothing().jms.close();
        transacted().unsubscribe("colour");
        broker.restart();
        assertThatThrownBy(() -> transacted().unsubscribe("colour"))
                .isInstanceOf(InvalidDestinationRuntimeException.class);
        sharer("colour").getsNothing();
    }

    private Receiver sharer(String name) {
        return new Receiver(transacted(), queue, jms -> jms.createSharedDurableConsumer(topic, name));
    }

    private void publish(String... texts) {
        Texts.send(context(AUTO_ACKNOWLEDGE).createProducer(), topic, texts);
    }

    private static Group group(Receiver receiver) {
        return receiver.conversations.groupOf(receiver.message());
    }
}
