package io.parley.benchmarks.providers;

import jakarta.jms.Message;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueRequestor;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.apache.activemq.artemis.api.jms.management.JMSManagementHelper;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicaPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicatedPolicyConfiguration;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQQueue;

/**
 * An Artemis primary and its replicating backup, which find each other by static connectors. Both have the journal of a
 * single broker, but a backup acknowledges each record without waiting for its disk, and no setting changes that.
 */
public final class ArtemisPair {
    private static final String PRIMARY = "primary";
    private static final String BACKUP = "backup";

    private ArtemisPair() {}

    static void launch(Sandbox sandbox, String primaryUrl, String backupUrl, String setUp)
            throws IOException, InterruptedException {
        String main = ArtemisPair.class.getName();
        sandbox.launch(main, sandbox.data(), primaryUrl, setUp, PRIMARY, backupUrl);
        Sandbox backup = sandbox.member();
        backup.launch(main, backup.data(), backupUrl, setUp, BACKUP, primaryUrl);
    }

    /** Asks the primary whether its backup is in sync. It carries on alone, and faster, if the backup is lost. */
    static boolean isReplicating(ActiveMQConnectionFactory primary) throws Exception {
        try (QueueConnection connection = primary.createQueueConnection()) {
            QueueSession session = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
            connection.start();
            Message question = session.createMessage();
            JMSManagementHelper.putAttribute(question, ResourceNames.BROKER, "replicaSync");
            Message answer = new QueueRequestor(session, new ActiveMQQueue("activemq.management")).request(question);
            return Boolean.TRUE.equals(JMSManagementHelper.getResult(answer));
        }
    }

    /** Either broker's JVM. Takes the data directory, its own URL, the set-up, its role, and the other's URL. */
    public static void main(String[] arguments) throws Exception {
        Artemis.serveForever(Artemis.configure(arguments[0], arguments[1], arguments[2])
                .setHAPolicyConfiguration(
                        arguments[3].equals(PRIMARY)
                                ? new ReplicatedPolicyConfiguration()
                                : new ReplicaPolicyConfiguration())
                .setClusterUser("pair")
                .setClusterPassword(Keys.PASSWORD)
                .addConnectorConfiguration("own", arguments[1])
                .addConnectorConfiguration("other", arguments[4])
                .addClusterConfiguration(new ClusterConnectionConfiguration()
                        .setName("pair")
                        .setConnectorName("own")
                        .setStaticConnectors(List.of("other"))));
    }
}
