package io.parley.benchmarks.providers;

import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.util.IdGenerator;

/**
 * ActiveMQ Classic over OpenWire, on KahaDB. A set-up makes two choices, which matter to different rows.
 *
 * <p>A single send is stored either {@code concurrent}ly with its dispatch, which suits a consumer that keeps up, or
 * {@code direct}ly, which lets producers share a sync. The number is how far into a queue dispatch looks: selectors
 * stall unless it reaches their messages, and a long page is slow to scan.
 */
public final class Classic implements Provider {
    private static final String BROKER = "classic";

    @Override
    public String name() {
        return "classic";
    }

    @Override
    public List<String> setUps() {
        return List.of("concurrent/200000", "direct/1000");
    }

    @Override
    public Factories start(String setUp, Link link, Sandbox sandbox) throws Exception {
        nameThisJvm();
        if (link == Link.EMBEDDED) {
            BrokerService broker = configure(sandbox.data(), setUp);
            broker.start();
            sandbox.own(broker::stop);
            return factories("vm://" + BROKER + "?create=false");
        }
        String url = (link == Link.TLS ? "ssl" : "tcp") + "://127.0.0.1:" + Sandbox.freePort();
        String store = link == Link.TLS ? Keys.create(sandbox).store().toString() : "";
        useKeys(store, "trustStore");
        sandbox.launch(Classic.class.getName(), sandbox.data(), url, setUp, store);
        return factories(url + "?socketBufferSize=1048576&ioBufferSize=65536");
    }

    /** The broker's JVM. Takes the data directory, the URL, the set-up, and a key store or nothing. */
    public static void main(String[] arguments) throws Exception {
        nameThisJvm();
        useKeys(arguments[3], "keyStore");
        BrokerService broker = configure(arguments[0], arguments[2]);
        broker.addConnector(arguments[1] + "?transport.socketBufferSize=1048576&transport.ioBufferSize=65536");
        broker.start();
        System.out.println(Sandbox.READY + " " + arguments[1]);
        Thread.currentThread().join();
    }

    /** Without these, ActiveMQ makes its ids unique by opening a port on every interface for a moment. */
    private static void nameThisJvm() {
        System.setProperty(IdGenerator.PROPERTY_IDGENERATOR_HOSTNAME, "localhost");
        System.setProperty(
                IdGenerator.PROPERTY_IDGENERATOR_LOCALPORT,
                Long.toString(ProcessHandle.current().pid()));
    }

    private static void useKeys(String store, String role) {
        if (!store.isEmpty()) {
            System.setProperty("javax.net.ssl." + role, store);
            System.setProperty("javax.net.ssl." + role + "Password", Keys.PASSWORD);
        }
    }

    private static Factories factories(String url) {
        ActiveMQConnectionFactory waiting = tune(new ActiveMQConnectionFactory(url));
        waiting.setSendAcksAsync(false);
        return new Factories(
                tune(new ActiveMQConnectionFactory(url)),
                forPolling(new ActiveMQConnectionFactory(url)),
                waiting,
                forPolling(new ActiveMQXAConnectionFactory(url)));
    }

    private static <T extends ActiveMQConnectionFactory> T tune(T factory) {
        factory.setCopyMessageOnSend(false);
        factory.setWatchTopicAdvisories(false);
        return factory;
    }

    /** Saves a thread hand-off for each message. A listener would run on the socket's thread, and hang in a commit. */
    private static <T extends ActiveMQConnectionFactory> T forPolling(T factory) {
        factory.setAlwaysSessionAsync(false);
        return tune(factory);
    }

    private static BrokerService configure(String data, String setUp) throws IOException {
        String[] choices = setUp.split("/", 2);
        KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
        store.setDirectory(new File(data, "kahadb"));
        store.setJournalDiskSyncStrategy("always");
        store.setConcurrentStoreAndDispatchQueues(choices[0].equals("concurrent"));
        // A sync of a file that is already written need not sync its metadata too.
        store.setPreallocationStrategy("zeros");
        store.setPreallocationScope("entire_journal_async");
        store.setIndexCacheSize(100_000);

        int pageSize = Integer.parseInt(choices[1]);
        // It fetches ahead by count, even for a stopped connection: a whole run would cross before the clock starts.
        PolicyEntry large = policy(pageSize);
        large.setQueuePrefetch(2);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy(pageSize));
        policies.put(new ActiveMQQueue(LARGE + ">"), large);

        BrokerService broker = new BrokerService();
        broker.setBrokerName(BROKER);
        broker.setDataDirectory(data);
        broker.setPersistenceAdapter(store);
        broker.setDestinationPolicy(policies);
        broker.setUseJmx(false);
        broker.setAdvisorySupport(false);
        broker.setUseShutdownHook(false);
        // The backlog stays in memory, as far as the heap allows. A limit of 0 is none.
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        broker.getSystemUsage().getStoreUsage().setLimit(0);
        broker.getSystemUsage().getTempUsage().setLimit(0);
        return broker;
    }

    private static PolicyEntry policy(int pageSize) {
        PolicyEntry policy = new PolicyEntry();
        policy.setMaxPageSize(pageSize);
        // The default map forgets all but 1,024 groups, and with them their exclusion.
        policy.setMessageGroupMapFactoryType("simple");
        policy.setProducerFlowControl(false);
        policy.setExpireMessagesPeriod(0);
        return policy;
    }
}
