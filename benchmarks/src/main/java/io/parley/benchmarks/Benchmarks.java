package io.parley.benchmarks;

import io.parley.benchmarks.Series.Broker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Runs each workload on each provider, and prints a table. */
@Command(
        name = "benchmarks",
        description = "Measures Parley and its peers on the same work. Each run's rate goes to standard error.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmarks implements Callable<Integer> {
    private static final List<Workload> WORKLOADS = List.of(new ReceiveReplyCommit());
    private static final List<Provider> PROVIDERS = List.of(new Parley(), new EmbeddedParley(), new Artemis());

    @Option(names = "--workloads", split = ",", defaultValue = "receive-reply-commit", description = "What to run.")
    List<Workload> workloads = List.of();

    @Option(names = "--sessions", split = ",", defaultValue = "1,8,64", description = "Sessions, a row for each.")
    List<Integer> sessionCounts = List.of();

    @Option(
            names = "--providers",
            split = ",",
            defaultValue = "parley,artemis",
            description = "From parley, parley-embedded and artemis. The first is compared with the others.")
    List<Provider> providers = List.of();

    @Option(names = "--runs", description = "Measured runs, of which the median counts.")
    int runs = 3;

    @Option(names = "--seconds", description = "About how long a run is.")
    double seconds = 2;

    @Option(names = "--warm-up", description = "Seconds of warm-up for a row. The first row gets three times as much.")
    double warmUpSeconds = 2;

    @Option(names = "--broker-jvm", description = "An argument for every broker's JVM. May be repeated.")
    List<String> jvmArguments = new ArrayList<>();

    @Option(names = "--directory", description = "Where the brokers keep their data, on the disk to be measured.")
    Path directory = Path.of("target", "benchmarks");

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmarks())
                .registerConverter(Workload.class, name -> find(name, WORKLOADS, Workload::name))
                .registerConverter(Provider.class, name -> find(name, PROVIDERS, Provider::name))
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (runs < 1 || seconds <= 0 || warmUpSeconds < 0 || Collections.min(sessionCounts) < 1) {
            System.err.println("--runs, --seconds and --sessions must be positive, and --warm-up not negative");
            return CommandLine.ExitCode.USAGE;
        }
        List<Broker> brokers = startBrokers();
        Table table = new Table(providers.stream().map(Provider::name).toList());
        double warmUp = 3 * warmUpSeconds;
        for (Workload workload : workloads) {
            for (int sessions : sessionCounts) {
                table.add(workload, sessions, measureRow(brokers, workload, sessions, warmUp));
                warmUp = warmUpSeconds;
            }
        }
        System.out.print(table);
        return CommandLine.ExitCode.OK;
    }

    private List<Broker> startBrokers() throws Exception {
        List<Broker> brokers = new ArrayList<>();
        for (Provider provider : providers) {
            for (String setUp : provider.setUps()) {
                Sandbox sandbox = new Sandbox(directory, jvmArguments);
                // A hook also cleans up after a failure or Ctrl-C.
                Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
                brokers.add(new Broker(provider, setUp, provider.start(setUp, sandbox)));
            }
        }
        return brokers;
    }

    /** Returns the best series of each provider. Brokers take turns, so that a noisy spell hits them alike. */
    private List<Series> measureRow(List<Broker> brokers, Workload workload, int sessions, double warmUp)
            throws Exception {
        List<Series> all = brokers.stream()
                .map(broker -> new Series(broker, workload, sessions))
                .toList();
        for (Series series : all) {
            series.warmUp(warmUp);
        }
        for (int run = 0; run < runs; run++) {
            for (Series series : all) {
                series.measure(seconds);
            }
        }
        all.forEach(System.err::println);
        return providers.stream()
                .map(provider -> all.stream()
                        .filter(series -> series.broker().provider().equals(provider))
                        .max(Comparator.comparingDouble(Series::median))
                        .orElseThrow())
                .toList();
    }

    private static <T> T find(String name, List<T> choices, Function<T, String> nameOf) {
        return choices.stream()
                .filter(choice -> nameOf.apply(choice).equals(name))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException(
                        "choose from " + choices.stream().map(nameOf).toList()));
    }
}
