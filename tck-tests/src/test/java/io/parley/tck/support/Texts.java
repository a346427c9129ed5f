package io.parley.tck.support;

import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Messages named by their text: "A1" is in group "A", and a text that starts in lower case is in none. */
public final class Texts {
    private Texts() {}

    public static void send(JMSProducer producer, Destination destination, String... texts) {
        for (String text : texts) {
            String group = Character.isUpperCase(text.charAt(0)) ? text.substring(0, 1) : null;
            producer.setProperty("JMSXGroupID", group).send(destination, text);
        }
    }

    /** The prefix followed by 1, 2 and so on. */
    public static String[] numbered(String prefix, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(number -> prefix + number)
                .toArray(String[]::new);
    }

    /** The text, or null for no message. */
    public static String of(Message message) {
        try {
            return message == null ? null : message.getBody(String.class);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    public static List<String> of(List<Message> messages) {
        return messages.stream().map(Texts::of).toList();
    }

    /** Receives all that the consumer can have now, and closes it. */
    public static List<String> drain(JMSConsumer consumer) {
        try (consumer) {
            return of(Stream.generate(consumer::receiveNoWait)
                    .takeWhile(Objects::nonNull)
                    .toList());
        }
    }

    /** The text of a first delivery, and "A1#2" for the second delivery of "A1". */
    public static String counted(Message message) {
        try {
            int count = message.getIntProperty("JMSXDeliveryCount");
            if (message.getJMSRedelivered() != count > 1) {
                throw new AssertionError("JMSRedelivered disagrees with a delivery count of " + count);
            }
            return count == 1 ? of(message) : of(message) + "#" + count;
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }
}
