package io.parley.broker.config;

import io.netty.handler.ssl.SslContext;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/** Checks a key against its certificate. It is a subclass only to reach Netty's PEM readers. */
abstract class KeyPairs extends SslContext {
    private KeyPairs() {}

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
