package io.parley.benchmarks;

import io.parley.benchmarks.Series.Broker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Runs each workload on each provider, and prints a table. */
@Command(
        name = "benchmarks",
        description = "Measures Parley and its peers on the same work. Each run's rate goes to standard error.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmarks implements Callable<Integer> {
    private static final List<Workload> WORKLOADS = Stream.<List<? extends Workload>>of(
                    List.of(
                            new ReceiveReplyCommit(false),
                            new ReceiveReplyCommit(true),
                            new ProcessorLoop(),
                            new RequestReply(),
                            new WholeDialog(),
                            new Selectors()),
                    Listeners.ALL,
                    Streaming.ALL,
                    List.of(new ConnectionSetUp()))
            .<Workload>flatMap(List::stream)
            .toList();
    private static final List<Provider> PROVIDERS = List.of(new Parley(), new EmbeddedParley(), new Artemis());

    @Option(
            names = "--workloads",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            completionCandidates = WorkloadNames.class,
            description = "From ${COMPLETION-CANDIDATES}. All by default.")
    List<Workload> workloads = WORKLOADS;

    @Option(
            names = "--sessions",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "Sessions, subscribers or pairs, a row for each. By default each workload has its own.")
    List<Integer> sessionCounts = List.of();

    @Option(
            names = "--providers",
            split = ",",
            defaultValue = "parley,artemis",
            description = "From parley, parley-embedded and artemis. The first is compared with the others.")
    List<Provider> providers = List.of();

    @Option(names = "--skip-set-ups", split = ",", description = "Set-ups to leave out, such as NIO/40,ASYNCIO/0.")
    List<String> skippedSetUps = List.of();

    @Option(names = "--runs", description = "Measured runs, of which the median counts.")
    int runs = 3;

    @Option(names = "--seconds", description = "About how long a run is.")
    double seconds = 1;

    @Option(names = "--warm-up", description = "Seconds of warm-up for a row. The first row gets three times as much.")
    double warmUpSeconds = 1;

    @Option(names = "--broker-jvm", description = "An argument for every broker's JVM. May be repeated.")
    List<String> jvmArguments = new ArrayList<>();

    @Option(names = "--directory", description = "Where the brokers keep their data, on the disk to be measured.")
    Path directory = Path.of("target", "benchmarks");

    @Option(names = "--sync-micros", description = "Makes each of a broker's syncs this much slower. Needs Linux.")
    int syncMicros;

    @Option(names = "--sync-shim", description = "A built slow-sync.c for --sync-micros. By default gcc builds it.")
    @Nullable
    Path syncShim;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    /** The workloads' names, for the help. */
    static final class WorkloadNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return WORKLOADS.stream().map(Workload::name).iterator();
        }
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmarks())
                .registerConverter(Workload.class, name -> find(name, WORKLOADS, Workload::name))
                .registerConverter(Provider.class, name -> find(name, PROVIDERS, Provider::name))
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (runs < 1
                || seconds <= 0
                || warmUpSeconds < 0
                || syncMicros < 0
                || sessionCounts.stream().anyMatch(count -> count < 1)) {
            System.err.println(
                    "--runs, --seconds and --sessions must be positive, and --warm-up and --sync-micros not negative");
            return CommandLine.ExitCode.USAGE;
        }
        for (Provider provider : providers) {
            if (skippedSetUps.containsAll(provider.setUps())) {
                System.err.println("--skip-set-ups leaves none for " + provider.name());
                return CommandLine.ExitCode.USAGE;
            }
            if (syncMicros > 0 && provider instanceof EmbeddedParley) {
                System.err.println("--sync-micros cannot slow " + provider.name() + ", which has no JVM of its own");
                return CommandLine.ExitCode.USAGE;
            }
        }
        List<Broker> brokers = startBrokers();
        Table table = new Table(providers.stream().map(Provider::name).toList(), workloads);
        double warmUp = 3 * warmUpSeconds;
        for (Workload workload : workloads) {
            for (int sessions : sessionCounts.isEmpty() ? workload.sessionCounts() : sessionCounts) {
                table.add(workload, sessions, measureRow(brokers, workload, sessions, warmUp));
                warmUp = warmUpSeconds;
            }
        }
        return CommandLine.ExitCode.OK;
    }

    private List<Broker> startBrokers() throws Exception {
        Map<String, String> environment = syncMicros == 0
                ? Map.of()
                : SlowSync.environment(syncShim == null ? SlowSync.build(directory) : syncShim, syncMicros);
        List<Broker> brokers = new ArrayList<>();
        for (Provider provider : providers) {
            for (String setUp : provider.setUps()) {
                if (skippedSetUps.contains(setUp)) {
                    continue;
                }
                Sandbox sandbox = new Sandbox(directory, jvmArguments, environment);
                // A hook also cleans up after a failure or Ctrl-C.
                Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
                brokers.add(new Broker(provider, setUp, provider.start(setUp, sandbox)));
            }
        }
        return brokers;
    }

    /** Returns the best series of each provider. Brokers take turns, so that a noisy spell hits them alike. */
    private List<Optional<Series>> measureRow(List<Broker> brokers, Workload workload, int sessions, double warmUp)
            throws Exception {
        List<Series> all = brokers.stream()
                .filter(broker -> workload.suits(broker.provider()))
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
                        .max(Comparator.comparingDouble(Series::median)))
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
