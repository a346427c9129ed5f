package io.parley.tck.jta;

import io.parley.jms.ParleyConnectionFactory;
import io.parley.jta.Transactions;
import jakarta.jms.XAConnectionFactory;
import java.nio.file.Path;
import java.sql.SQLException;
import javax.sql.XAConnection;
import org.postgresql.xa.PGXADataSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;

/** {@link Application} once more, as a listener on the Spring Boot starter with a table of its own in PostgreSQL. */
@EnableAutoConfiguration
class StarterApplication {
    private static String[] arguments;

    public static void main(String[] given) throws Exception {
        arguments = given;
        String url = given[1];
        Path log = Path.of(given[2], "log");
        Databases.run(url, "CREATE TABLE IF NOT EXISTS totals (id VARCHAR PRIMARY KEY, state VARCHAR)");
        String[] urlAndLogin = url.split("\\?user=|&password=", -1);
        ApplicationContext application =
                SpringApplication.run(new Class<?>[] {StarterApplication.class, Appender.class}, new String[] {
                    "--parley.xa.enabled=true",
                    given[3].equals("directory") ? "--parley.xa.log-directory=" + log : "--spring.application.name=app",
                    "--spring.datasource.url=" + urlAndLogin[0],
                    "--spring.datasource.username=" + urlAndLogin[1],
                    "--spring.datasource.password=" + urlAndLogin[2],
                    "--spring.datasource.xa.data-source-class-name=" + TappedDataSource.class.getName(),
                    // The commit of a receive that got nothing must not be the one that stops.
                    "--spring.jms.listener.receive-timeout=20s"
                });
        Application.report(url, "totals", log, application.getBean(Transactions.class));
    }

    @Bean
    XAConnectionFactory tappedBroker() {
        return Tap.on(
                XAConnectionFactory.class,
                new ParleyConnectionFactory(arguments[0]),
                Application.stopper("broker", arguments));
    }

    public static class TappedDataSource extends PGXADataSource {
        @Override
        public XAConnection getXAConnection() throws SQLException {
            return Tap.on(XAConnection.class, super.getXAConnection(), Application.stopper("database", arguments));
        }
    }

    static class Appender {
        @Autowired
        JdbcTemplate sql;

        @Autowired
        JmsTemplate jms;

        @JmsListener(destination = "work")
        @Transactional
        void append(String text, @Header("JMSXGroupID") String group) {
            String upsert = "INSERT INTO totals VALUES (?, ?) ON CONFLICT (id)"
                    + " DO UPDATE SET state = totals.state || excluded.state RETURNING state";
            jms.convertAndSend("replies", sql.queryForObject(upsert, String.class, group, text));
        }
    }
}
