package io.parley.client.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.protocol.Text;
import io.parley.protocol.link.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** A parsed {@code parley://host[:port][,host…]} or {@code parley:embedded:<directory>}, with its options. */
public final class BrokerUrl {
    public static final int DEFAULT_PORT = 7680;
    private static final String TCP = "parley://";
    private static final String EMBEDDED = "parley:embedded:";

    /** What may follow the question mark. */
    public enum Option {
        ALLOWED_CLASSES("allowedClasses", ""),
        CLIENT_ID("clientId", ""),
        CONNECT_TIMEOUT("connectTimeout", 10_000, 1, 600_000),
        HEARTBEAT_TIMEOUT("heartbeatTimeout", 15_000, 100, 600_000),
        RECONNECT_TIMEOUT("reconnectTimeout", 30_000, 0, 3_600_000);

        private final String key;
        private final String fallback;
        private final int minimum;
        private final int maximum;

        Option(String key, String fallback) {
            this.key = key;
            this.fallback = fallback;
            this.minimum = 0;
            this.maximum = 0;
        }

        Option(String key, int fallback, int minimum, int maximum) {
            this.key = key;
            this.fallback = Integer.toString(fallback);
            this.minimum = minimum;
            this.maximum = maximum;
        }
    }

    private final String location;
    private final List<InetSocketAddress> hosts = new ArrayList<>();
    private final @Nullable Path directory;
    private final Map<Option, String> options = new EnumMap<>(Option.class);

    /** Throws an {@link IllegalArgumentException} that names what is wrong. */
    public BrokerUrl(String url) {
        String[] parts = url.strip().split("\\?", 2);
        location = parts[0];
        if (location.regionMatches(true, 0, EMBEDDED, 0, EMBEDDED.length()) && location.length() > EMBEDDED.length()) {
            directory = Path.of(location.substring(EMBEDDED.length()));
        } else if (location.regionMatches(true, 0, TCP, 0, TCP.length())) {
            directory = null;
            for (String host : location.substring(TCP.length()).split(",", -1)) {
                hosts.add(parseHost(host.strip()));
            }
        } else {
            throw new IllegalArgumentException("A Parley URL is parley://host[:port] or parley:embedded:<directory>");
        }
        for (String option : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            if (!option.isEmpty()) {
                parseOption(option);
            }
        }
    }

    public String text(Option option) {
        return options.getOrDefault(option, option.fallback);
    }

    public int millis(Option option) {
        return Integer.parseInt(text(option));
    }

    public Endpoint openEndpoint() throws IOException {
        if (directory == null) {
            return new TcpEndpoint(hosts, this);
        }
        return ServiceLoader.load(Endpoint.Embedded.class, Endpoint.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new IOException("an embedded broker needs io.parley:parley-broker on the class path"))
                .open(directory);
    }

    /** Leaves out the options, which may be secret. */
    @Override
    public String toString() {
        return location;
    }

    private static InetSocketAddress parseHost(String host) {
        if (host.contains("@")) {
            throw new IllegalArgumentException("A Parley URL has no user before its host");
        }
        try {
            // Unlike URI, URL accepts the underscores that container names have.
            java.net.URL parsed = new URI("http://" + host).toURL();
            if (!parsed.getHost().isEmpty() && parsed.getPath().matches("/?") && parsed.getPort() != 0) {
                return InetSocketAddress.createUnresolved(
                        parsed.getHost(), parsed.getPort() < 0 ? DEFAULT_PORT : parsed.getPort());
            }
        } catch (URISyntaxException | IOException | IllegalArgumentException e) {
            throw new IllegalArgumentException(Text.quote(host) + " in the URL is not host[:port]", e);
        }
        throw new IllegalArgumentException(Text.quote(host) + " in the URL is not host[:port]");
    }

    private void parseOption(String assignment) {
        String[] parts = assignment.split("=", 2);
        Option option = Arrays.stream(Option.values())
                .filter(known -> known.key.equalsIgnoreCase(parts[0].strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("The URL option " + Text.quote(parts[0])
                        + " is unknown; the options are "
                        + Arrays.stream(Option.values()).map(known -> known.key).toList()));
        if (parts.length == 1) {
            throw new IllegalArgumentException("The URL option " + option.key + " has no value");
        }
        String value = URLDecoder.decode(parts[1], UTF_8);
        if (option.maximum > 0
                && !(value.matches("\\d{1,9}")
                        && Integer.parseInt(value) >= option.minimum
                        && Integer.parseInt(value) <= option.maximum)) {
            throw new IllegalArgumentException("The URL option " + option.key + " is " + Text.quote(value)
                    + ", but must be milliseconds from " + option.minimum + " to " + option.maximum);
        }
        if (options.put(option, value) != null) {
            throw new IllegalArgumentException("The URL option " + option.key + " is given twice");
        }
    }
}
