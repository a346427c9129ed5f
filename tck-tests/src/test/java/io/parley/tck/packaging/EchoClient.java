package io.parley.tck.packaging;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** A program that sends a message to the broker at a URL, and prints it on receipt. */
public final class EchoClient {
    private EchoClient() {}

    public static void main(String[] arguments) {
        try (JMSContext jms = new ParleyConnectionFactory(arguments[0]).createContext()) {
            Queue queue = jms.createQueue("greetings");
            jms.createProducer().send(queue, "hello");
            System.out.println(jms.createConsumer(queue).receiveBody(String.class));
        }
    }
}
