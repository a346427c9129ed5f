package io.parley.examples;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;

/** A program whose first argument is a broker's URL. */
@FunctionalInterface
public interface Example {
    /** Does the program's work. */
    void run(ConnectionFactory factory) throws Exception;

    /** Checks that there is an argument for each word of the usage, runs the example, and reports a failure briefly. */
    @SuppressWarnings("try") // The context only keeps an embedded broker running from start to finish.
    static void launch(String[] arguments, String usage, Example example) throws Exception {
        if (arguments.length != usage.split(" ", -1).length) {
            System.err.println("The arguments are: " + usage);
            System.exit(2);
        }
        try {
            ConnectionFactory factory = new ParleyConnectionFactory(arguments[0]);
            try (JMSContext unused = factory.createContext()) {
                example.run(factory);
            }
        } catch (JMSException | JMSRuntimeException | IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }
}
