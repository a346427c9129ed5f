package io.parley.benchmarks.providers;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** The library that gives a broker the sync latency of a slower disk. */
public final class SlowSync {
    private SlowSync() {}

    /** Compiles the library into this directory. */
    public static Path build(Path directory) throws IOException, InterruptedException {
        Path library = Files.createDirectories(directory).resolve("slow-sync.so");
        Process compiler = new ProcessBuilder(
                        "gcc", "-O2", "-shared", "-fPIC", "-o", library.toString(), "-xc", "-", "-ldl")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (InputStream source = Objects.requireNonNull(SlowSync.class.getResourceAsStream("/slow-sync.c"));
                OutputStream input = compiler.getOutputStream()) {
            source.transferTo(input);
        }
        if (compiler.waitFor() != 0) {
            throw new IOException("gcc could not build slow-sync.c");
        }
        return library;
    }

    /** What a process needs in its environment to be slowed. */
    public static Map<String, String> environment(Path library, int micros) throws IOException {
        // The loader would only warn of a missing library, which toRealPath refuses.
        return Map.of("LD_PRELOAD", library.toRealPath().toString(), "SYNC_MICROS", Integer.toString(micros));
    }
}
