package io.parley.examples.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarehouseTest {
    @Test
    void itReportsTheStockAndLogsNothing(@TempDir Path data) {
        PrintStream out = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Main.main(new String[] {
                "--parley.url=parley:embedded:" + data.resolve("broker"),
                "--spring.datasource.url=jdbc:h2:" + data.resolve("h2")
            });
        } finally {
            System.setOut(out);
        }
        assertThat(printed.toString(UTF_8).lines()).containsExactly("kettles: 5 in stock", "kettles: 8 in stock");
    }
}
