package io.parley.benchmarks.providers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A key and a self-signed certificate for loopback, in a PKCS #12 store that also serves clients as their trust. */
record Keys(Path store) {
    static final String PASSWORD = "benchmarks";

    private static final String ALIAS = "broker";

    static Keys create(Sandbox sandbox) throws IOException, InterruptedException {
        Path store = sandbox.file("keys.p12");
        List<String> command = new ArrayList<>(List.of(Jvm.tool("keytool"), "-genkeypair", "-keyalg", "EC"));
        command.addAll(List.of("-alias", ALIAS, "-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1,dns:localhost"));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", PASSWORD));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), US_ASCII);
        if (keytool.waitFor() != 0) {
            throw new IOException("keytool made no key: " + output);
        }
        return new Keys(store);
    }

    Path certificatePem() throws IOException, GeneralSecurityException {
        return pem("broker.crt", "CERTIFICATE", load().getCertificate(ALIAS).getEncoded());
    }

    Path privateKeyPem() throws IOException, GeneralSecurityException {
        return pem(
                "broker.key",
                "PRIVATE KEY",
                load().getKey(ALIAS, PASSWORD.toCharArray()).getEncoded());
    }

    private KeyStore load() throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    }

    private Path pem(String name, String label, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(content);
        return Files.writeString(
                store.resolveSibling(name),
                "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }
}
