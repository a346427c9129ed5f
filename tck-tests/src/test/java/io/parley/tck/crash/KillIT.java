package io.parley.tck.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.tck.history.Anomaly;
import io.parley.tck.history.History;
import io.parley.tck.history.History.Operation;
import io.parley.tck.history.HistoryChecker;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KillIT {
    private static final int KILLS = 20;

    @Test
    void everyPromiseHoldsThroughRepeatedKillsUnderLoad(@TempDir Path data) throws Exception {
        Random random = new Random(1);
        History history;
        try (BrokerProcess broker = new BrokerProcess(data, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
                Workload workload = new Workload(broker.url())) {
            for (int kill = 0; kill < KILLS; kill++) {
                workload.awaitProgress();
                Thread.sleep(random.nextInt(200));
                broker.kill();
                broker.start();
            }
            workload.awaitProgress();
            history = workload.finish();
        }

        System.out.println(history.operations().stream()
                .collect(Collectors.groupingBy(Operation::outcome, Collectors.counting())));
        List<Anomaly> anomalies = HistoryChecker.check(history);
        assertThat(anomalies.stream().collect(Collectors.groupingBy(Anomaly::kind, Collectors.counting())))
                .as("anomalies, starting with %s", anomalies.stream().limit(5).toList())
                .isEmpty();
    }
}
