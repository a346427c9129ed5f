package io.parley.examples.lookup;

import io.parley.conversation.Dialog;
import io.parley.conversation.processor.Processor;
import io.parley.examples.Example;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;

/** Runs all the services in one JVM, and looks up employees while Benefits comes and goes. */
@SuppressWarnings("try") // A service works for as long as it is open, with no further call.
public final class Main {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private Main() {}

    /** Takes the broker's URL. */
    public static void main(String[] arguments) throws Exception {
        Example.launch(arguments, "URL", Main::run);
    }

    private static void run(ConnectionFactory factory) throws JMSException {
        Services.declare(factory);
        try (Processor information = EmployeeInformation.start(factory, PATIENCE);
                Payroll payroll = new Payroll(factory);
                Caller caller = new Caller(factory)) {
            try (Processor benefits = Benefits.start(factory)) {
                System.out.println("With every service up:");
                System.out.println("  " + caller.awaitAnswer(caller.ask(7)));
            }

            System.out.println("With Benefits down when asked, and back in time:");
            Dialog waiting = caller.ask(8);
            try (Processor benefits = Benefits.start(factory)) {
                System.out.println("  " + caller.awaitAnswer(waiting));
            }

            System.out.println("With Benefits down for over " + PATIENCE.toSeconds() + " seconds:");
            System.out.println("  " + caller.awaitAnswer(caller.ask(9)));

            try (Processor benefits = Benefits.start(factory)) {
                System.out.println("With Benefits back, and its late reply in the dead-letter queue:");
                System.out.println("  " + caller.awaitAnswer(caller.ask(10)));
            }
        }
    }
}
