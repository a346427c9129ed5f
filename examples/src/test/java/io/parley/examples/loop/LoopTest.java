package io.parley.examples.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.examples.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoopTest {
    @Test
    void theCountsCarryOnFromOneRunToTheNext(@TempDir Path data) throws Exception {
        String url = "parley:embedded:" + data;

        assertThat(Programs.run(Main.class, url)).containsExactly("home: 3", "prices: 2", "contact: 1");
        assertThat(Programs.run(Main.class, url)).containsExactly("home: 6", "prices: 4", "contact: 2");
    }
}
