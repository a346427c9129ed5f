package io.parley.examples.ledger;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.parley.conversation.processor.Codec;
import io.parley.conversation.processor.Processor;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jms.xa.ParleyXAResource;
import io.parley.jta.JdbcStateStore;
import io.parley.jta.Transactions;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.postgresql.xa.PGXADataSource;

/** The ledger with its balances in a database. Each receive commits together with its account's row. */
public final class DatabaseLedger {
    private static final Codec<Balance> BALANCES = Codec.of(Balance::encode, Balance::decode);

    private DatabaseLedger() {}

    /** Takes the file, the broker's URL, and the JDBC URL of H2 or PostgreSQL. */
    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length != 3) {
            System.err.println("Give a CSV file, a broker URL and a JDBC URL");
            System.exit(2);
        }
        try {
            run(EventFile.read(Path.of(arguments[0])), arguments[1], dataSource(arguments[2]));
        } catch (IOException
                | SQLException
                | JMSRuntimeException
                | IllegalArgumentException
                | IllegalStateException e) {
            System.err.println("ledger: " + e.getMessage());
            System.exit(1);
        }
    }

    @SuppressWarnings("try") // The processor works on its own threads until it is closed.
    private static void run(List<Event> events, String url, XADataSource database)
            throws SQLException, InterruptedException {
        try (ParleyConnectionFactory factory = new ParleyConnectionFactory(url);
                JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
                Transactions transactions = Transactions.of(factory, database)
                        .logInDatabase("ledger")
                        .start()) {
            // The broker knows what has been sent and the database what has been posted, so each pair starts afresh.
            Ledger ledger = new Ledger(jms, events, transactions.databaseId() + brokerId(factory));
            ledger.load();

            JdbcStateStore store = JdbcStateStore.of(transactions);
            try (Processor unused = Processor.of(factory, ledger.queue(), BALANCES)
                    .store(store)
                    .otherwise((turn, event) -> turn.setState(
                            turn.state().orElse(Balance.ZERO).plus(new BigDecimal(event.getBody(String.class)))))
                    .start()) {
                print(events, store, ledger.queue());
            }
        }
    }

    /** Prints each account once its row has counted all its events. */
    private static void print(List<Event> events, JdbcStateStore store, String queue)
            throws SQLException, InterruptedException {
        SortedMap<String, Long> counts = events.stream().collect(groupingBy(Event::account, TreeMap::new, counting()));
        for (Map.Entry<String, Long> account : counts.entrySet()) {
            while (true) {
                Balance balance =
                        store.find(queue, account.getKey()).map(Balance::decode).orElse(Balance.ZERO);
                if (balance.events() >= account.getValue()) {
                    Main.print(account.getKey(), balance.amount());
                    break;
                }
                Thread.sleep(20);
            }
        }
    }

    private static String brokerId(XAConnectionFactory factory) {
        try (XAJMSContext jms = factory.createXAContext()) {
            return ((ParleyXAResource) jms.getXAResource()).brokerId();
        }
    }

    private static XADataSource dataSource(String url) {
        if (url.startsWith("jdbc:postgresql:")) {
            PGXADataSource postgreSql = new PGXADataSource();
            postgreSql.setUrl(url);
            return postgreSql;
        }
        if (url.startsWith("jdbc:h2:")) {
            JdbcDataSource h2 = new JdbcDataSource();
            h2.setURL(url);
            return h2;
        }
        throw new IllegalArgumentException("The database's URL must start with jdbc:postgresql: or jdbc:h2:");
    }
}
