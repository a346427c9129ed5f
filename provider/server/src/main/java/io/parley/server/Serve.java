package io.parley.server;

import io.parley.broker.Broker;
import io.parley.broker.BrokerSettings;
import io.parley.client.link.BrokerUrl;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** Runs a broker until it is told to stop. */
@Command(name = "serve", description = "Runs a broker until SIGTERM or Ctrl-C.", showDefaultValues = true)
final class Serve implements Callable<Integer> {
    @Option(names = "--data", paramLabel = "DIR", description = "The data directory, which is created if need be.")
    Path data = Path.of("parley-data");

    @Option(
            names = "--port",
            paramLabel = "N",
            showDefaultValue = Visibility.NEVER,
            description =
                    "A TCP port on loopback, or 0 for any that is free. The default is 7680, unless the configuration has listeners.")
    @Nullable
    Integer port;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            showDefaultValue = Visibility.NEVER,
            description = "A parley.toml, with users, listeners and queue policies.")
    @Nullable
    Path config;

    @Override
    public Integer call() {
        try (Broker broker = Broker.open(BrokerSettings.in(data).withWholeHeap().withConfig(config))) {
            if (port != null || broker.urls().isEmpty()) {
                broker.listen(port == null ? BrokerUrl.DEFAULT_PORT : port);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(broker), "parley-shutdown"));
            System.out.println("Parley is listening on " + String.join(" and ", broker.urls()) + " with its data in "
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
