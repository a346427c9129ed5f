package io.parley.server;

import io.parley.broker.Broker;
import io.parley.client.link.BrokerUrl;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a broker until it is told to stop. */
@Command(name = "serve", description = "Runs a broker until SIGTERM or Ctrl-C.", showDefaultValues = true)
final class Serve implements Callable<Integer> {
    @Option(names = "--data", paramLabel = "DIR", description = "The data directory, which is created if need be.")
    Path data = Path.of("parley-data");

    @Option(names = "--port", paramLabel = "N", description = "The TCP port, or 0 for any that is free.")
    int port = BrokerUrl.DEFAULT_PORT;

    @Override
    public Integer call() {
        try (Broker broker = Broker.open(data)) {
            int bound = broker.listen(port);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(broker), "parley-shutdown"));
            System.out.println("Parley is listening on parley://127.0.0.1:" + bound + " with its data in "
                    + data.toAbsolutePath());
            return exitCode(broker);
        }
    }

    private static void stop(Broker broker) {
        broker.close();
        // A JVM that was signalled would otherwise report the signal, though the stop was clean.
        Runtime.getRuntime().halt(exitCode(broker));
    }

    private static int exitCode(Broker broker) {
        return broker.awaitStop().isPresent() ? 1 : 0;
    }
}
