package io.parley.broker.config;

import io.netty.handler.ssl.SslContext;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a certificate, and checks a key against it. It is a subclass only to reach Netty's PEM readers. */
abstract class KeyPairs extends SslContext {
    private static final int DNS_NAME = 2;

    private KeyPairs() {}

    /** The names of hosts that the chain's first certificate is for. */
    static List<String> hostNames(Path chain) {
        try {
            Collection<List<?>> names = toX509Certificates(chain.toFile())[0].getSubjectAlternativeNames();
            return Stream.ofNullable(names)
                    .flatMap(Collection::stream)
                    .filter(name -> name.get(0).equals(DNS_NAME))
                    .map(name -> String.valueOf(name.get(1)))
                    .filter(name -> name.matches("(\\*\\.)?[\\w.-]+"))
                    .toList();
        } catch (CertificateException e) {
            throw new IllegalArgumentException("Its names cannot be read. " + e.getMessage(), e);
        }
    }

    /** Whether the chain's first certificate verifies what the key signs. */
    static boolean match(File chain, File keyFile, @Nullable String password)
            throws GeneralSecurityException, IOException {
        X509Certificate certificate = toX509Certificates(chain)[0];
        PrivateKey key = toPrivateKey(keyFile, password);
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "EC" -> "SHA256withECDSA";
                    case "RSA", "DSA" -> "SHA256with" + key.getAlgorithm();
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        try {
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException ofAnotherKindOrSize) {
            return false;
        }
    }
}
