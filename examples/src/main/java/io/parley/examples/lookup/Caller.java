package io.parley.examples.lookup;

import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;

/** Asks about employees, on a dialog for each. */
final class Caller implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final JMSContext jms;

    Caller(ConnectionFactory factory) {
        jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
    }

    Dialog ask(int employee) {
        Dialog dialog = Conversations.of(jms)
                .dialog(Services.CALLER, Services.INFORMATION)
                .begin();
        jms.createProducer().setJMSType("Request").send(dialog, Integer.toString(employee));
        jms.commit();
        return dialog;
    }

    String awaitAnswer(Dialog dialog) throws JMSException {
        List<Message> replies = dialog.receive(1, PATIENCE);
        dialog.end();
        jms.commit();
        return replies.isEmpty() ? "no answer came" : replies.get(0).getBody(String.class);
    }

    @Override
    public void close() {
        jms.close();
    }
}
