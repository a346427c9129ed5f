package io.parley.benchmarks.harness;

import io.parley.benchmarks.providers.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options of every command: where and how brokers run. */
public final class Place {
    @Option(names = "--broker-jvm", description = "An argument for every broker's JVM. May be repeated.")
    List<String> brokerJvm = List.of();

    @Option(names = "--directory", description = "Where the brokers keep their data, on the disk to be measured.")
    Path directory = Path.of("target", "benchmarks");

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    /** A sandbox that goes when this JVM does. The user's arguments override these. */
    public Sandbox sandbox(String... jvmArguments) throws IOException {
        List<String> arguments =
                Stream.concat(Stream.of(jvmArguments), brokerJvm.stream()).toList();
        Sandbox sandbox = new Sandbox(directory, arguments, Map.of());
        Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
        return sandbox;
    }
}
