package io.parley.benchmarks;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.util.List;

/** Parley inside the benchmark's own JVM. It has no network to cross, so it is no match for a peer that has. */
final class EmbeddedParley implements Provider {
    @Override
    public String name() {
        return "parley-embedded";
    }

    @Override
    public List<String> setUps() {
        return List.of("defaults");
    }

    @Override
    public Factories start(String setUp, Sandbox sandbox) throws Exception {
        ConnectionFactory factory = new ParleyConnectionFactory("parley:embedded:" + sandbox.data());
        // An open connection keeps the broker running between the runs.
        sandbox.own(factory.createConnection());
        return new Factories(factory, factory);
    }
}
