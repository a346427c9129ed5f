package io.parley.benchmarks.providers;

import io.parley.jms.ParleyConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Parley as it ships. */
public final class Parley implements Provider {
    public static final String NAME = "parley";

    private static final String MAIN = "io.parley.server.Main";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<String> setUps() {
        return List.of("defaults");
    }

    @Override
    public Factories start(String setUp, Link link, Sandbox sandbox) throws Exception {
        ParleyConnectionFactory factory = new ParleyConnectionFactory(
                switch (link) {
                    case TCP -> serve(sandbox);
                    case TLS -> serveTls(sandbox);
                    case EMBEDDED -> "parley:embedded:" + sandbox.data();
                });
        if (link == Link.EMBEDDED) {
            // An open connection keeps the broker running between the runs.
            sandbox.own(factory);
            sandbox.own(factory.createConnection());
        }
        return new Factories(factory, factory, factory, factory);
    }

    private static String serve(Sandbox sandbox) throws Exception {
        String port = Sandbox.freePort();
        sandbox.launch(MAIN, "serve", "--data", sandbox.data(), "--port", port);
        return "parley://127.0.0.1:" + port;
    }

    private static String serveTls(Sandbox sandbox) throws Exception {
        String port = Sandbox.freePort();
        Keys keys = Keys.create(sandbox);
        Path certificate = keys.certificatePem();
        Path config = Files.writeString(sandbox.file("parley.toml"), """
                [[listeners]]
                port = %s
                certificate = "%s"
                private-key = "%s"
                """.formatted(
                        port, certificate.getFileName(), keys.privateKeyPem().getFileName()));
        sandbox.launch(MAIN, "serve", "--data", sandbox.data(), "--config", config.toString());
        return "parley+tls://127.0.0.1:" + port + "?trustedCertificate=" + certificate;
    }
}
