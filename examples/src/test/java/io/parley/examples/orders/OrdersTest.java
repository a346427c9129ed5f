package io.parley.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.broker.Broker;
import io.parley.broker.management.QueueStatus;
import io.parley.examples.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersTest {
    @Test
    void theOutcomeOfAnOrderIsHandledAfterItsProgramHasExited(@TempDir Path data) throws Exception {
        String url = "parley:embedded:" + data;
        Programs.run(PlaceOrder.class, url, "kettle");
        Programs.run(PlaceOrder.class, url, "piano");

        Process services = Programs.command(HandleOrders.class, url).start();
        try {
            assertThat(services.inputReader().lines().skip(1).limit(2))
                    .satisfiesExactlyInAnyOrder(
                            line -> assertThat(line).contains("kettle", "is confirmed: it ships tomorrow"),
                            line -> assertThat(line).contains("piano", "failed: it is not in stock"));
            services.getOutputStream().close();
            assertThat(services.waitFor()).isZero();
        } finally {
            services.destroyForcibly();
        }

        try (Broker broker = Broker.open(data)) {
            assertThat(broker.management().queue(PlaceOrder.SHOP))
                    .contains(new QueueStatus(PlaceOrder.SHOP, 0, 0, 0, false));
        }
    }
}
