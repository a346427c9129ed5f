package io.parley.examples.loop;

import io.parley.conversation.Conversations;
import io.parley.conversation.Group;
import io.parley.examples.Example;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Counts the visits to each page in that page's group state. The counts carry on from one run to the next. */
public final class Main {
    private static final Duration WAIT = Duration.ofMillis(500);

    private Main() {}

    /** Takes the broker's URL. */
    public static void main(String[] arguments) throws Exception {
        Example.launch(arguments, "URL", Main::run);
    }

    private static void run(ConnectionFactory factory) {
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue visits = jms.createQueue("visits");
            for (String page : List.of("home", "prices", "home", "contact", "home", "prices")) {
                jms.createProducer().setProperty("JMSXGroupID", page).send(visits, "a visit");
            }
            jms.commit();

            Conversations conversations = Conversations.of(jms);
            while (true) {
                Optional<Group> next = conversations.nextGroup(visits, WAIT);
                if (next.isEmpty()) {
                    return;
                }
                Group page = next.get();
                long count = page.state()
                        .map(bytes -> ByteBuffer.wrap(bytes).getLong())
                        .orElse(0L);
                count += page.receive(100).size();
                page.setState(ByteBuffer.allocate(Long.BYTES).putLong(count).array());
                jms.commit();
                System.out.println(page.id() + ": " + count);
            }
        }
    }
}
