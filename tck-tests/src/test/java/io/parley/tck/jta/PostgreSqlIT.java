package io.parley.tck.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.conversation.processor.Processor;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jta.Transactions;
import io.parley.tck.crash.Child;
import io.parley.tck.jta.Application.Moment;
import io.parley.tck.support.Link;
import io.parley.tck.support.TestBroker;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The crash matrix, and the other suites once more, on a real PostgreSQL. */
@Tag("slow")
class PostgreSqlIT {
    private static PostgreSql server;

    @BeforeAll
    static void startServer() throws Exception {
        server = new PostgreSql(100);
    }

    @AfterAll
    static void stopServer() throws Exception {
        server.close();
    }

    @Test
    void theDefaultOfNoPreparedTransactionsIsReportedWithItsFix(@TempDir Path directory) throws Exception {
        try (PostgreSql unfit = new PostgreSql(0);
                TestBroker broker = new TestBroker(Link.TCP, directory.resolve("broker"));
                ParleyConnectionFactory factory = broker.factory()) {
            assertThatThrownBy(Transactions.of(factory, Databases.xa(unfit.newDatabase()))
                            .logIn(directory.resolve("log"))::start)
                    .hasMessageContaining("ALTER SYSTEM SET max_prepared_transactions");
        }
    }

    @Nested
    class Crashes extends CrashMatrix {
        @Override
        String newDatabase() throws SQLException {
            return server.newDatabase();
        }

        static Stream<Arguments> cells() {
            return Stream.of("directory", "database")
                    .flatMap(log -> Stream.of("application", "broker", "database")
                            .flatMap(victim -> Arrays.stream(Moment.values())
                                    .filter(moment -> moment != Moment.NEVER)
                                    .map(moment -> Arguments.of(victim, moment, log))));
        }

        @ParameterizedTest(name = "the {0} is killed {1}, log in {2}")
        @MethodSource("cells")
        void allAgreeAfterARestart(String victim, Moment moment, String log) throws Exception {
            crash(
                    victim,
                    moment,
                    log,
                    switch (victim) {
                        case "application" -> ofApplication(log);
                        case "broker" -> ofBroker();
                        default -> ofDatabase();
                    });
        }

        @ParameterizedTest
        @ValueSource(strings = {"directory", "database"})
        void aSecondProgramOnTheSameLogIsRefused(String log) throws Exception {
            application = new Child(command(log, Moment.NEVER));
            application.awaitOutput(RUNNING);
            assertThat(Child.run(command(log, Moment.NEVER), 1))
                    .contains("Another program is using the transaction log");
        }

        private Outage ofDatabase() {
            return () -> {
                server.kill();
                goOnAlone();
                return () -> {
                    server.start();
                    return null;
                };
            };
        }
    }

    @Nested
    class CrashesThroughTheStarter extends Crashes {
        @Override
        Class<?> program() {
            return StarterApplication.class;
        }

        /** Each victim at each moment, with the two kinds of log in turn. */
        static Stream<Arguments> cells() {
            List<Arguments> all = Crashes.cells().toList();
            return IntStream.range(0, all.size() / 2).mapToObj(index -> all.get(index + index % 2 * all.size() / 2));
        }
    }

    @Nested
    class LostUpdates extends LostUpdateTest {
        @Override
        int updates() {
            return 1500;
        }

        @Override
        String newDatabase() throws SQLException {
            return server.newDatabase();
        }
    }

    @Nested
    class Store extends StateStoreTest {
        @Override
        long slowCommitMillis() {
            return 10_000;
        }

        @Test
        void anOutageOfTheDatabaseDoesNotUseUpAMessagesAttempts() throws Exception {
            try (Processor unused = processor()
                    .maxReaders(1)
                    .otherwise((turn, message) -> {
                        turn.setState(turn.state().orElse("") + "x");
                        turn.send(replies, "Attempt", message.getStringProperty("JMSXDeliveryCount"));
                    })
                    .start()) {
                server.kill();
                try {
                    send("A1");
                    Thread.sleep(6000);
                } finally {
                    server.start();
                }
                assertThat(receive(replies, 1)).singleElement().isIn("1", "2");
            }
        }

        @Override
        String newDatabase() throws SQLException {
            return server.newDatabase();
        }
    }

    @Nested
    class Logs extends LogTest {
        @Override
        String newDatabase() throws SQLException {
            return server.newDatabase();
        }
    }
}
