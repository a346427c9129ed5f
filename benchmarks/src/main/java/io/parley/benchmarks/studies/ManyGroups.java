package io.parley.benchmarks.studies;

import io.parley.benchmarks.clients.Backlog;
import io.parley.benchmarks.clients.Body;
import io.parley.benchmarks.clients.Client;
import io.parley.benchmarks.harness.Place;
import io.parley.benchmarks.providers.Parley;
import io.parley.broker.Management;
import io.parley.broker.RemoteManagement;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.Page;
import io.parley.broker.management.Progress;
import io.parley.jms.ParleyConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times an operator's calls on a large broker. */
@Command(
        name = "many-groups",
        description = "Fills one queue with groups and makes many others, and times listings and why over TCP.",
        showDefaultValues = true)
public final class ManyGroups implements Callable<Integer> {
    private static final String QUEUE = "orders";
    private static final int CALLS = 20;

    @Option(names = "--groups", description = "How many, with one message of 1 KiB each.")
    int groups = 1_000_000;

    @Option(names = "--queues", description = "How many other queues, with ten messages each.")
    int queues = 1000;

    @Mixin
    Place place = new Place();

    @Override
    public Integer call() throws Exception {
        if (groups < 1 || queues < 1) {
            System.err.println("--groups and --queues must be positive");
            return CommandLine.ExitCode.USAGE;
        }
        ParleyConnectionFactory factory = (ParleyConnectionFactory)
                new Parley().start("defaults", place.sandbox("-Xmx1g")).usual();
        Backlog.load(
                factory, QUEUE, 0, groups, (client, number) -> Client.group(client.message(number), number, groups));
        List<String> others =
                IntStream.range(0, queues).mapToObj(number -> "other-" + number).toList();
        Backlog.load(factory, others, 0, 10 * queues, Body.USUAL, Client::message);
        try (RemoteManagement management = RemoteManagement.connect(factory.getUrl())) {
            measure(management);
        }
        return CommandLine.ExitCode.OK;
    }

    private void measure(Management management) {
        System.out.printf(
                Locale.ROOT, "%,d groups and %,d other queues. Milliseconds for each call:%n", groups, queues);
        System.out.printf(Locale.ROOT, "%-28s %7s %8s %8s %8s%n", "", "calls", "first", "median", "slowest");
        repeat("overview", management::overview);
        repeat("queues, 1,000 a page", () -> management.queues(null, null, null, Page.LARGEST));
        repeat("groups, the first 100", () -> management.groups(QUEUE, null, 0));

        List<Long> pages = new ArrayList<>();
        List<String> ids = Page.all(after -> timed(pages, () -> management.groups(QUEUE, after, Page.LARGEST)))
                .map(GroupStatus::id)
                .toList();
        report("groups, every page of 1,000", pages);
        expect(ids.size(), "listed");

        List<Long> whys = new ArrayList<>();
        for (int index = 0; index < ids.size(); index += Math.max(1, ids.size() / 1000)) {
            String id = ids.get(index);
            timed(whys, () -> management.why(QUEUE, id));
            management.park(QUEUE, id);
        }
        report("why", whys);
        repeat("stuck, 1,000 a page", () -> management.stuck(null, null, Page.LARGEST));
        repeat("browse a group", () -> management.browse(QUEUE, ids.get(ids.size() - 1), null, 0, 0));
        repeat("browse the newest queue", () -> management.browse("other-0", null, null, 0, 0));

        List<Long> steps = new ArrayList<>();
        expect(
                Progress.finish(after -> timed(steps, () -> management.purge(QUEUE, after)))
                        .done(),
                "purged");
        report("purge, every step", steps);
    }

    private void expect(long count, String what) {
        if (count != groups) {
            throw new IllegalStateException(count + " of " + groups + " groups were " + what);
        }
    }

    private static void repeat(String what, Supplier<?> call) {
        List<Long> nanos = new ArrayList<>();
        for (int count = 0; count < CALLS; count++) {
            timed(nanos, call);
        }
        report(what, nanos);
    }

    private static <T> T timed(List<Long> nanos, Supplier<T> call) {
        long start = System.nanoTime();
        T result = call.get();
        nanos.add(System.nanoTime() - start);
        return result;
    }

    private static void report(String what, List<Long> nanos) {
        List<Long> sorted = nanos.stream().sorted().toList();
        System.out.printf(
                Locale.ROOT,
                "%-28s %,7d %8.1f %8.1f %8.1f%n",
                what,
                nanos.size(),
                nanos.get(0) / 1e6,
                sorted.get(sorted.size() / 2) / 1e6,
                sorted.get(sorted.size() - 1) / 1e6);
    }
}
