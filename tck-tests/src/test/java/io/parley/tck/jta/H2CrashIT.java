package io.parley.tck.jta;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.tck.jta.Application.Moment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class H2CrashIT extends CrashMatrix {

    @Override
    String newDatabase() {
        return Databases.h2(directory);
    }

    @Test
    @Tag("slow")
    void allAgreeAfterAKillWithTheLogInTheDatabase() throws Exception {
        crash("application", Moment.BETWEEN_COMMITS, "database", ofApplication("database"));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void allAgreeAfterAKillAndRecoveryNeedsNoSocketOrWorkingDirectory() throws Exception {
        crash("application", Moment.AFTER_DECISION, "directory", ofApplication("directory"));

        assertThat(listeningSockets(application.pid())).isEmpty();
        assertThat(directory.resolve("working")).isEmptyDirectory();
        try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(listeningSockets(ProcessHandle.current().pid())).isNotEmpty();
        }
    }

    private static List<String> listeningSockets(long pid) throws IOException {
        Set<String> open = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (java.nio.file.NoSuchFileException ignored) {
                    // It was closed meanwhile.
                }
            }
        }
        List<String> listening = new ArrayList<>();
        for (Path table : Stream.of("tcp", "tcp6")
                .map(Path.of("/proc/net")::resolve)
                .filter(Files::exists)
                .toList()) {
            for (String line : Files.readAllLines(table)) {
                String[] fields = line.strip().split(" +", -1);
                if (fields[3].equals("0A") && open.contains("socket:[" + fields[9] + "]")) {
                    listening.add(fields[1]);
                }
            }
        }
        return listening;
    }
}
