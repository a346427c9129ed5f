package io.parley.benchmarks;

import java.io.File;
import java.util.List;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.io.aio.AIOSequentialFileFactory;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Apache Artemis over its own protocol. A set-up is a journal type and a journal buffer time-out in microseconds. */
public final class Artemis implements Provider {
    @Override
    public String name() {
        return "artemis";
    }

    @Override
    public List<String> setUps() {
        return AIOSequentialFileFactory.isSupported()
                ? List.of("NIO/0", "NIO/40", "ASYNCIO/0", "ASYNCIO/40")
                : List.of("NIO/0", "NIO/40");
    }

    @Override
    public Factories start(String setUp, Sandbox sandbox) throws Exception {
        String url = "tcp://127.0.0.1:" + Sandbox.freePort();
        String[] journal = setUp.split("/", 2);
        sandbox.launch(Artemis.class.getName(), sandbox.data(), url, journal[0], journal[1]);
        String usual = url + "?cacheDestinations=true";
        return new Factories(
                sandbox.own(new ActiveMQConnectionFactory(usual)),
                sandbox.own(new ActiveMQConnectionFactory(usual + "&blockOnAcknowledge=true")));
    }

    /** The broker's JVM. Takes the data directory, the URL, the journal type and the buffer time-out. */
    public static void main(String[] arguments) throws Exception {
        int bufferTimeoutNanos = Integer.parseInt(arguments[3]) * 1000;
        Configuration configuration = new ConfigurationImpl()
                .addAcceptorConfiguration(
                        "clients", arguments[1] + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576")
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.valueOf(arguments[2]))
                .setJournalBufferTimeout_NIO(bufferTimeoutNanos)
                .setJournalBufferTimeout_AIO(bufferTimeoutNanos)
                .setJournalDatasync(true)
                .setJournalSyncTransactional(true)
                .setJournalSyncNonTransactional(true)
                // The whole backlog stays in memory: it is never paged out, and no sender is held back.
                .setGlobalMaxSize(-1)
                .setMaxDiskUsage(-1)
                .addAddressSetting(
                        "#", new AddressSettings().setAutoDeleteQueues(false).setAutoDeleteAddresses(false));
        configuration.setBrokerInstance(new File(arguments[0]));
        new EmbeddedActiveMQ().setConfiguration(configuration).start();
        System.out.println(Sandbox.READY + " " + arguments[1]);
        Thread.currentThread().join();
    }
}
