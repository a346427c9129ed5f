package io.parley.tck.routes;

import static io.parley.testing.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.RemoteManagement;
import io.parley.broker.management.QueuePolicy;
import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.conversation.SystemMessages;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.tck.support.BrokerProcess;
import io.parley.tck.support.LocalCluster;
import io.parley.testing.Seeds;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker in a process of its own and a cluster forward to each other, while the one is killed and the other fails over. */
@Tag("slow")
class RouteFaultsIT {
    private static final int ROUNDS = 4;
    private static final int MESSAGES = 3000;
    private static final String PADDING = " ".repeat(2000);

    @TempDir
    Path root;

    @Test
    void nothingIsLostRepeatedOrReorderedAndNoSideIsLeftOpen() throws Exception {
        Random random = Seeds.random(1);
        Path centralFile = root.resolve("central.toml");
        try (BrokerProcess branch = new BrokerProcess(root.resolve("branch"));
                LocalCluster central = new LocalCluster(
                        root, settings -> settings.withSegmentBytes(4 << 20).withConfig(centralFile))) {
            Files.writeString(centralFile, config("payroll", "branch", branch.url(), "news"));
            branch.configure(
                    Files.writeString(root.resolve("branch.toml"), config("hr", "central", central.url(), "pay*")));
            branch.stop();
            branch.start();
            central.startAll();
            try (ParleyConnectionFactory atBranch = new ParleyConnectionFactory(branch.url());
                    ParleyConnectionFactory atCentral = new ParleyConnectionFactory(central.url())) {
                for (int round = 0; round < ROUNDS; round++) {
                    sendBothWays(atBranch, atCentral, round);
                    // This varies how much has been forwarded when the fault comes.
                    Thread.sleep(random.nextInt(50));
                    if (round % 2 == 0) {
                        branch.kill();
                        branch.start();
                    } else {
                        central.stop(central.awaitLeader());
                        central.startAll();
                    }
                }
                check(atBranch, atCentral);
            }
            for (String url : List.of(branch.url(), central.url())) {
                try (RemoteManagement management = RemoteManagement.connect(url)) {
                    eventually(() -> assertThat(
                                    management.remoteBrokers(null, 0).items())
                            .hasSize(2)
                            .allMatch(remote -> remote.connected() && remote.depth() + remote.dialogs() == 0));
                    assertThat(management.queue(QueuePolicy.DEFAULT.deadLetterQueue()))
                            .isEmpty();
                }
            }
        }
    }

    private static String config(String service, String other, String url, String pattern) {
        return """
                [services.%s]
                [brokers.%s]
                url = "%s"
                [routes."%s"]
                to = ["%s"]
                """.formatted(service, other, url, pattern, other);
    }

    private static void sendBothWays(ParleyConnectionFactory atBranch, ParleyConnectionFactory atCentral, int round) {
        try (JMSContext hr = atBranch.createContext(JMSContext.SESSION_TRANSACTED);
                JMSContext editor = atCentral.createContext(JMSContext.SESSION_TRANSACTED)) {
            Dialog dialog = Conversations.of(hr).dialog("hr", "payroll").begin();
            send(hr, dialog, round);
            send(editor, editor.createQueue("news"), round);
            editor.commit();
            hr.commit();
        }
    }

    private static void send(JMSContext jms, Destination destination, int round) {
        IntStream.range(0, MESSAGES)
                .forEach(number -> jms.createProducer().send(destination, (round * MESSAGES + number) + PADDING));
    }

    private static void check(ParleyConnectionFactory atBranch, ParleyConnectionFactory atCentral) throws JMSException {
        try (JMSContext hr = atBranch.createContext(JMSContext.SESSION_TRANSACTED);
                JMSContext payroll = atCentral.createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer news = hr.createConsumer(hr.createQueue("news"));
            JMSConsumer requests = payroll.createConsumer(payroll.createQueue("payroll"));
            JMSConsumer ends = hr.createConsumer(hr.createQueue("hr"));
            for (int number = 0; number < ROUNDS * MESSAGES; number++) {
                Message request = requests.receive(20_000);
                assertThat(request.getBody(String.class)).isEqualTo(number + PADDING);
                assertThat(news.receiveBody(String.class, 20_000)).isEqualTo(number + PADDING);
                if (number % MESSAGES == MESSAGES - 1) {
                    Conversations.of(payroll).dialogOf(request).end();
                    payroll.commit();
                    Message end = ends.receive(20_000);
                    assertThat(end.getJMSType()).isEqualTo(SystemMessages.END_DIALOG);
                    Conversations.of(hr).dialogOf(end).end();
                    hr.commit();
                }
            }
            assertThat(news.receiveNoWait()).isNull();
            assertThat(requests.receiveNoWait()).isNull();
        }
    }
}
