package io.parley.examples.ledger;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.JMSContext;
import java.lang.reflect.Proxy;
import java.nio.file.Path;

/** Loads and posts, and prints a line for each commit, so that a test can kill it mid-step on a machine of any speed. */
final class NarratedLedger {
    static final String LOADED = "loaded";
    static final String POSTED = "posted";

    private NarratedLedger() {}

    public static void main(String[] arguments) throws Exception {
        JMSContext jms = new ParleyConnectionFactory(arguments[1]).createContext(JMSContext.SESSION_TRANSACTED);
        jms.start();
        Ledger ledger = new Ledger(narrated(jms, LOADED), EventFile.read(Path.of(arguments[0])));
        ledger.load();
        ledger.post();
        jms.close();
    }

    private static JMSContext narrated(JMSContext jms, String line) {
        return (JMSContext) Proxy.newProxyInstance(
                JMSContext.class.getClassLoader(), new Class<?>[] {JMSContext.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(jms, arguments);
                    if (method.getName().equals("commit")) {
                        System.out.println(line);
                    }
                    return result instanceof JMSContext worker ? narrated(worker, POSTED) : result;
                });
    }
}
