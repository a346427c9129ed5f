package io.parley.examples.ledger;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** Prints the balances for a file of events. */
public final class Main {
    private Main() {}

    /** Takes the file and the broker's URL. */
    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length != 2) {
            System.err.println("Give a CSV file and a broker URL, such as: events.csv parley:embedded:target/ledger");
            System.exit(2);
        }
        try {
            run(EventFile.read(Path.of(arguments[0])), arguments[1]);
        } catch (IOException | JMSException | JMSRuntimeException | ExecutionException | IllegalArgumentException e) {
            System.err.println("ledger: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void run(List<Event> events, String url)
            throws JMSException, InterruptedException, ExecutionException {
        try (JMSContext jms = new ParleyConnectionFactory(url).createContext(JMSContext.SESSION_TRANSACTED)) {
            jms.start();
            Ledger ledger = new Ledger(jms, events);
            System.err.println("Loading " + events.size() + " events");
            ledger.load();
            System.err.println("Posting them to their accounts");
            ledger.post();
            ledger.balances().forEach(Main::print);
        }
    }

    static void print(String account, BigDecimal balance) {
        System.out.printf("%-20s %15s%n", account, balance);
    }
}
