package io.parley.benchmarks.clients;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Random;

/** The random bytes that every message of a run carries, with the message's number beside them. */
public final class Body {
    public static final Body USUAL = new Body(Client.BODY_BYTES);

    private static final String NUMBER = "number";

    private final byte[] bytes;

    public Body(int length) {
        bytes = new byte[length];
        new Random(1).nextBytes(bytes);
    }

    public int length() {
        return bytes.length;
    }

    public Message fill(BytesMessage message, int number) throws JMSException {
        message.setIntProperty(NUMBER, number);
        message.writeBytes(bytes);
        return message;
    }

    /** Reads the whole message, as an application would, and returns its number. */
    public int read(Message message) throws JMSException {
        int length = ((BytesMessage) message).readBytes(new byte[bytes.length + 1]);
        if (length != bytes.length) {
            throw new IllegalStateException("A body of " + length + " bytes came in place of " + bytes.length);
        }
        return message.getIntProperty(NUMBER);
    }
}
