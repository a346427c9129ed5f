package io.parley.examples.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.parley.broker.Broker;
import io.parley.broker.management.QueueStatus;
import io.parley.conversation.Dialog;
import io.parley.conversation.processor.Processor;
import io.parley.examples.Programs;
import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("try") // A service works for as long as it is open, with no further call.
class LookUpTest {
    private static final Duration LONG = Duration.ofSeconds(20);

    @TempDir
    Path data;

    @Test
    void theProgramAnswersAboutEachEmployee() throws Exception {
        assertThat(Programs.run(Main.class, "parley:embedded:" + data))
                .filteredOn(line -> line.startsWith(" "))
                .map(String::strip)
                .containsExactly(whole(7), whole(8), "employee 9 is paid monthly; Benefits is unavailable", whole(10));
    }

    @Test
    void benefitsBeingDownDelaysOnlyTheAnswer() throws JMSException {
        try (Broker broker = Broker.open(data);
                Processor information = EmployeeInformation.start(declared(), Duration.ofHours(1));
                Payroll payroll = new Payroll(factory());
                Caller caller = new Caller(factory())) {
            Dialog first = caller.ask(1);
            Dialog second = caller.ask(2);
            awaitStatus(broker, new QueueStatus(Services.BENEFITS, 2, 2, 2, false));
            awaitStatus(broker, new QueueStatus(Services.PAYROLL, 0, 0, 2, false));
            awaitStatus(broker, new QueueStatus(Services.INFORMATION, 0, 2, 6, false));

            try (Processor benefits = Benefits.start(factory())) {
                assertThat(caller.awaitAnswer(second)).isEqualTo(whole(2));
                assertThat(caller.awaitAnswer(first)).isEqualTo(whole(1));
                awaitNothingLeft(broker);
            }
        }
    }

    @Test
    void aTimerGivesUpOnBenefitsAndItsLateReplyBlocksNothing() throws JMSException {
        try (Broker broker = Broker.open(data);
                Processor information = EmployeeInformation.start(declared(), Duration.ofMillis(50));
                Payroll payroll = new Payroll(factory());
                Caller caller = new Caller(factory())) {
            assertThat(caller.awaitAnswer(caller.ask(1)))
                    .isEqualTo("employee 1 is paid monthly; Benefits is unavailable");

            try (Processor benefits = Benefits.start(factory());
                    JMSContext jms = factory().createContext()) {
                assertThat(jms.createConsumer(jms.createQueue("DLQ")).receiveBody(String.class, LONG.toMillis()))
                        .isEqualTo("employee 1 has dental cover");
                awaitNothingLeft(broker);
            }
        }
    }

    @Test
    void payrollImportsNothingFromParley() throws Exception {
        assertThat(Files.readAllLines(Path.of("src/main/java/io/parley/examples/lookup/Payroll.java")))
                .filteredOn(line -> line.startsWith("import"))
                .isNotEmpty()
                .allMatch(line -> line.startsWith("import jakarta.jms."));
    }

    private ConnectionFactory factory() {
        return new ParleyConnectionFactory("parley:embedded:" + data);
    }

    private ConnectionFactory declared() {
        Services.declare(factory());
        return factory();
    }

    private static String whole(int employee) {
        return "employee " + employee + " is paid monthly; employee " + employee + " has dental cover";
    }

    private static void awaitNothingLeft(Broker broker) {
        for (String queue : List.of(Services.CALLER, Services.INFORMATION, Services.PAYROLL, Services.BENEFITS)) {
            awaitStatus(broker, new QueueStatus(queue, 0, 0, 0, false));
        }
    }

    private static void awaitStatus(Broker broker, QueueStatus status) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(LONG)
                .untilAsserted(() ->
                        assertThat(broker.management().queue(status.name())).contains(status));
    }
}
