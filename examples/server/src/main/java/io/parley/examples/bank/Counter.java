package io.parley.examples.bank;

import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.List;

/** The customer's side of the dialog. The request must commit before its answer can come, so there are two steps. */
@ApplicationScoped
@Transactional
@SuppressWarnings("NullAway.Init") // The container injects the field.
public class Counter {
    @Inject
    private JMSContext jms;

    /** Returns the dialog's handle. */
    public String ask(String account, int amount) {
        Conversations conversations = Conversations.of(jms);
        conversations.declareService("counter");
        conversations.declareService("teller");
        Dialog dialog = conversations.dialog("counter", "teller").begin();
        jms.createProducer()
                .setProperty("account", account)
                .setProperty("amount", amount)
                .send(dialog, "deposit");
        return dialog.handle();
    }

    /** Receives the answer and the end that follows it, and ends this side. */
    public String awaitAnswer(String handle) throws JMSException {
        Dialog dialog = Conversations.of(jms).findDialog(handle).orElseThrow();
        List<Message> answers = dialog.receive(2, Duration.ofSeconds(60));
        dialog.end();
        return answers.isEmpty()
                ? "The deposit is still waiting for the teller"
                : answers.get(0).getBody(String.class);
    }
}
