package io.parley.client.link;

import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.parley.protocol.Fault;
import io.parley.protocol.Reply;
import io.parley.protocol.Text;
import java.io.File;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Optional;

/** The client's side of TLS. */
final class Tls {
    private Tls() {}

    static SslContext context(BrokerUrl url) throws IOException {
        boolean verifyHost = Boolean.parseBoolean(url.text(BrokerUrl.Option.VERIFY_HOST));
        SslContextBuilder builder = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .endpointIdentificationAlgorithm(verifyHost ? "HTTPS" : null);
        String trusted = url.text(BrokerUrl.Option.TRUSTED_CERTIFICATE);
        try {
            return (trusted.isEmpty() ? builder : builder.trustManager(new File(trusted))).build();
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    "the trustedCertificate " + Text.quote(trusted) + " is not a readable PEM certificate", e);
        }
    }

    /** The answer to the greeting, if the failure is one of TLS that trying again will not mend. */
    static Optional<Reply> refusal(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof NotSslRecordException) {
                return Optional.of(Reply.dismissal(
                        Fault.PROTOCOL, "this port does not use TLS; a plain listener's URL starts with parley://"));
            }
            if (cause instanceof CertificateException) {
                return Optional.of(Reply.dismissal(
                        Fault.SECURITY,
                        "the broker's certificate was refused. It must name the URL's host, and be trusted by the JVM or through the URL option trustedCertificate: "
                                + Text.quote(String.valueOf(cause.getMessage()))));
            }
        }
        return Optional.empty();
    }
}
