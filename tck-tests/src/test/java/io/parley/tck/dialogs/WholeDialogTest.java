package io.parley.tck.dialogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.management.QueueStatus;
import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.conversation.Group;
import io.parley.conversation.SystemMessages;
import io.parley.tck.support.OverBothLinks;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WholeDialogTest extends OverBothLinks {

    @Test
    void aRequestAReplyAndBothEndsLeaveNothingBehind() throws JMSException {
        JMSContext hr = transacted();
        Conversations conversations = Conversations.of(hr);
        conversations.declareService("hr");
        conversations.declareService("payroll");
        Dialog dialog =
                conversations.dialog("hr", "payroll").inGroup("request-7").begin();
        hr.createProducer().send(dialog, "employee 7");
        hr.commit();

        JMSContext payroll = transacted();
        Message request = payroll.createConsumer(payroll.createQueue("payroll")).receive(5000);
        assertThat(request.getBody(String.class)).isEqualTo("employee 7");
        payroll.createProducer().send(request.getJMSReplyTo(), "paid");
        Conversations.of(request).dialogOf(request).end();
        payroll.commit();

        Group group = conversations
                .nextGroup(hr.createQueue("hr"), Duration.ofSeconds(5))
                .orElseThrow();
        assertThat(group.id()).isEqualTo("request-7");
        assertThat(group.dialogs()).containsExactly(dialog);
        List<Message> replies = group.receive(100);
        assertThat(replies).extracting(Message::getJMSType).containsExactly("DEFAULT", SystemMessages.END_DIALOG);
        conversations.dialogOf(replies.get(1)).end();
        hr.commit();

        broker.restart();
        for (String name : List.of("hr", "payroll")) {
            assertThat(broker.management().queue(name)).contains(new QueueStatus(name, 0, 0, 0, false));
        }
    }
}
