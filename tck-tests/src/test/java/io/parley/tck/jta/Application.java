package io.parley.tck.jta;

import io.parley.conversation.processor.Codec;
import io.parley.conversation.processor.Processor;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jta.JdbcStateStore;
import io.parley.jta.Transactions;
import jakarta.jms.XAConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.XADataSource;

/**
 * The quick start as a program. Its first transaction stops at a chosen moment until the file "go" appears.
 * It keeps printing what the database holds, since no other process can open an embedded one.
 */
final class Application {
    enum Moment {
        BEFORE_PREPARE("broker before prepare"),
        BETWEEN_PREPARES("database before prepare"),
        AFTER_DECISION("broker before commit"),
        BETWEEN_COMMITS("database before commit"),
        AFTER_BOTH("database after commit"),
        NEVER("");

        private final String step;

        Moment(String step) {
            this.step = step;
        }
    }

    private static final AtomicBoolean STOPPED = new AtomicBoolean();

    private Application() {}

    /** Takes the URLs of the broker and the database, a directory, the kind of log, and the moment. */
    public static void main(String[] arguments) throws Exception {
        String url = arguments[1];
        Path log = Path.of(arguments[2], "log");
        ParleyConnectionFactory broker = new ParleyConnectionFactory(arguments[0]);
        Transactions.Builder builder = Transactions.of(
                Tap.on(XAConnectionFactory.class, broker, stopper("broker", arguments)),
                Tap.on(XADataSource.class, Databases.xa(url), stopper("database", arguments)));
        Transactions transactions =
                (arguments[3].equals("directory") ? builder.logIn(log) : builder.logInDatabase("app")).start();
        Processor.of(transactions.connectionFactory(), "work", Codec.TEXT)
                .store(JdbcStateStore.of(transactions))
                .otherwise((turn, message) -> {
                    turn.setState(turn.state().orElse("") + message.getBody(String.class));
                    turn.send(
                            turn.jms().createQueue("replies"),
                            "State",
                            turn.state().orElseThrow());
                })
                .start();
        report(url, "parley_state", log, transactions);
    }

    static Tap.Hook stopper(String resource, String[] arguments) {
        return step -> stopAt(Moment.valueOf(arguments[4]), resource + " " + step, Path.of(arguments[2], "go"));
    }

    static void report(String url, String table, Path log, Transactions transactions) throws Exception {
        while (true) {
            try {
                System.out.println("rows " + Databases.run(url, "SELECT state FROM " + table) + ", in doubt "
                        + Databases.inDoubt(url) + ", logged " + Databases.logEntries(url, log, transactions.nodeId())
                        + ".");
            } catch (SQLException e) {
                System.out.println("rows unknown.");
            }
            Thread.sleep(200);
        }
    }

    private static void stopAt(Moment moment, String step, Path signal) throws InterruptedException {
        if (moment.step.equals(step) && STOPPED.compareAndSet(false, true)) {
            System.out.println("stopped");
            while (!Files.exists(signal)) {
                Thread.sleep(10);
            }
        }
    }
}
