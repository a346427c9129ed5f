package io.parley.tck.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.stream.Stream;

/** Keys and self-signed certificates for a broker's TLS. */
public final class Certificates {
    private Certificates() {}

    /** Writes broker.crt and broker.key, for names such as {@code ip:127.0.0.1,dns:broker}, and returns their store. */
    public static KeyStore create(Path directory, String names) throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        String arguments =
                "-genkeypair -alias broker -keyalg EC -dname CN=broker -keystore keys.p12 -storepass changeit"
                        + " -ext san=" + names;
        Process process = new ProcessBuilder(Stream.concat(Stream.of(keytool), Stream.of(arguments.split(" ")))
                        .toList())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(process.waitFor()).isZero();
        char[] password = "changeit".toCharArray();
        KeyStore keys = KeyStore.getInstance(directory.resolve("keys.p12").toFile(), password);
        writePem(
                directory.resolve("broker.crt"),
                "CERTIFICATE",
                keys.getCertificate("broker").getEncoded());
        writePem(
                directory.resolve("broker.key"),
                "PRIVATE KEY",
                keys.getKey("broker", password).getEncoded());
        return keys;
    }

    public static void writePem(Path file, String label, byte[] bytes) throws IOException {
        Files.writeString(
                file,
                "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(bytes), label));
    }
}
