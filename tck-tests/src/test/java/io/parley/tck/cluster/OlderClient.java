package io.parley.tck.cluster;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.concurrent.TimeUnit;

/**
 * A program for the client of an earlier release. Each transaction takes a number and sends the next, until a message
 * arrives on the queue "stop". It fails if a number is lost or repeated.
 */
public final class OlderClient {
    private OlderClient() {}

    public static void main(String[] arguments) {
        try (JMSContext jms = new ParleyConnectionFactory(arguments[0]).createContext(JMSContext.SESSION_TRANSACTED)) {
            Queue numbers = jms.createQueue("numbers");
            JMSConsumer consumer = jms.createConsumer(numbers);
            JMSConsumer stop = jms.createConsumer(jms.createQueue("stop"));
            jms.createProducer().send(numbers, 0L);
            jms.commit();
            System.out.println("Begun");
            long count = 0;
            long longestNanos = 0;
            for (long last = System.nanoTime(); stop.receiveNoWait() == null; ) {
                try {
                    long number = consumer.receiveBody(Long.class, 30_000);
                    jms.createProducer().send(numbers, number + 1);
                    jms.commit();
                    if (number != count++) {
                        throw new AssertionError("Took " + number + " in place of " + (count - 1));
                    }
                    longestNanos = Math.max(longestNanos, System.nanoTime() - last);
                    last = System.nanoTime();
                } catch (TransactionRolledBackRuntimeException changeOfLeader) {
                    System.out.println("Rolled back");
                }
            }
            System.out.println(count + " commits, and the longest pause was "
                    + TimeUnit.NANOSECONDS.toMillis(longestNanos) + " ms");
        }
    }
}
