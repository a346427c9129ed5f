package io.parley.benchmarks;

import io.parley.jms.ParleyConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.util.List;

/** Parley as it ships, over TCP. */
final class Parley implements Provider {
    @Override
    public String name() {
        return "parley";
    }

    @Override
    public List<String> setUps() {
        return List.of("defaults");
    }

    @Override
    public Factories start(String setUp, Sandbox sandbox) throws Exception {
        String port = Sandbox.freePort();
        sandbox.launch("io.parley.server.Main", "serve", "--data", sandbox.data(), "--port", port);
        ConnectionFactory factory = new ParleyConnectionFactory("parley://127.0.0.1:" + port);
        return new Factories(factory, factory);
    }
}
