package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.conversation.Conversations;
import io.parley.conversation.Group;
import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.time.Duration;
import java.util.List;

/** Runs the conversation loop, and fails unless the replies are right. */
public final class Loop {
    public static void main(String[] arguments) throws JMSException {
        try (JMSContext jms = new ParleyConnectionFactory(arguments[0]).createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue work = jms.createQueue("work");
            Queue replies = jms.createQueue("replies");
            Conversations conversations = Conversations.of(jms);
            for (String word : List.of("one", "two")) {
                jms.createProducer().setProperty("JMSXGroupID", "A").send(work, word);
                jms.commit();

                Group group = conversations.nextGroup(work, Duration.ofSeconds(30)).orElseThrow();
                String state = new String(group.state().orElse(new byte[0]), UTF_8);
                for (Message message : group.receive(100)) {
                    state += message.getBody(String.class);
                }
                group.setState(state.getBytes(UTF_8));
                jms.createProducer().send(replies, state);
                jms.commit();
            }
            JMSConsumer reader = jms.createConsumer(replies);
            String seen = reader.receiveBody(String.class, 30_000) + " " + reader.receiveBody(String.class, 30_000);
            if (!seen.equals("one onetwo")) {
                throw new AssertionError("The replies are " + seen);
            }
        }
    }
}
