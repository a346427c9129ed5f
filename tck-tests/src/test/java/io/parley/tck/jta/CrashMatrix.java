package io.parley.tck.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.jms.ParleyConnectionFactory;
import io.parley.tck.crash.BrokerProcess;
import io.parley.tck.crash.Child;
import io.parley.tck.jta.Application.Moment;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Kills one of three real processes in the middle of a commit, starts it again, and waits for all to agree. */
abstract class CrashMatrix {
    /** What docs/xa.md promises. */
    private static final Duration RECOVERY = Duration.ofSeconds(30);

    static final Pattern RUNNING = Pattern.compile("(rows \\[)");

    @TempDir
    Path directory;

    BrokerProcess broker;
    Child application;
    String url;
    private ParleyConnectionFactory factory;

    interface Outage {
        /** Kills its victim, lets the application go on, and returns when it is about to start the victim again. */
        Callable<?> begin() throws Exception;
    }

    abstract String newDatabase() throws SQLException;

    /** One that takes the arguments of {@link Application}, and does as it does. */
    Class<?> program() {
        return Application.class;
    }

    @BeforeEach
    void startBroker() throws Exception {
        broker = new BrokerProcess(directory.resolve("broker"), "-XX:TieredStopAtLevel=1");
        factory = new ParleyConnectionFactory(broker.url());
        url = newDatabase();
    }

    @AfterEach
    void stopAll() throws IOException {
        factory.close();
        if (application != null) {
            application.close();
        }
        broker.close();
    }

    ProcessBuilder command(String log, Moment moment) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        program().getName(),
                        broker.url(),
                        url,
                        directory.toString(),
                        log,
                        moment.name())
                .directory(Files.createDirectories(directory.resolve("working")).toFile());
    }

    Outage ofApplication(String log) {
        return () -> {
            application.close();
            return () -> application = new Child(command(log, Moment.NEVER));
        };
    }

    Outage ofBroker() {
        return () -> {
            broker.kill();
            goOnAlone();
            return () -> {
                broker.start();
                return null;
            };
        };
    }

    /** Gives the application time to find that its partner has gone. */
    void goOnAlone() throws Exception {
        Files.createFile(directory.resolve("go"));
        Thread.sleep(1000);
    }

    void crash(String victim, Moment moment, String log, Outage outage) throws Exception {
        send("A1");
        application = new Child(command(log, moment));
        application.awaitOutput(Pattern.compile("(stopped)"));
        Callable<?> restart = outage.begin();
        long restarted = System.nanoTime();
        restart.call();

        // Nothing is sent until all has settled.
        try (XAJMSContext observer = factory.createXAContext();
                JMSContext jms = factory.createContext()) {
            JMSConsumer replies = jms.createConsumer(jms.createQueue("replies"));
            assertThat(replies.receiveBody(String.class, RECOVERY.toMillis()))
                    .as(application.output())
                    .isEqualTo("A1");
            awaitSettled("A1", observer);
            send("A2");
            assertThat(replies.receiveBody(String.class, RECOVERY.toMillis()))
                    .as(application.output())
                    .isEqualTo("A1A2");
            Duration taken = Duration.ofNanos(System.nanoTime() - restarted);
            System.out.printf(
                    "Killed the %s %s, log in %s: moving again after %d ms%n", victim, moment, log, taken.toMillis());
            assertThat(taken).isLessThan(RECOVERY);
            awaitSettled("A1A2", observer);
            assertThat(replies.receiveNoWait()).isNull();
            assertThat(jms.createBrowser(jms.createQueue("work"))
                            .getEnumeration()
                            .hasMoreElements())
                    .isFalse();
        }
    }

    private void awaitSettled(String state, XAJMSContext observer) throws IOException {
        int old = application.output().length();
        await().pollInSameThread().atMost(RECOVERY).untilAsserted(() -> {
            assertThat(application.output().substring(old)).contains("rows [" + state + "], in doubt 0, logged 0.");
            assertThat(observer.getXAResource().recover(XAResource.TMSTARTRSCAN))
                    .isEmpty();
        });
    }

    void send(String text) {
        try (JMSContext jms = factory.createContext()) {
            jms.createProducer().setProperty("JMSXGroupID", "A").send(jms.createQueue("work"), text);
        }
    }
}
