package io.parley.internal.broker.config;

import io.parley.internal.broker.engine.session.DestinationPattern;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How {@code serve} offers HTTP beside a listener.
 *
 * @param port null for the one after the listener's
 * @param hosts the names by which it may be asked for, in lower case, besides IP addresses and localhost
 */
public record ConsoleSettings(boolean enabled, @Nullable Integer port, List<DestinationPattern> hosts) {
    public static final ConsoleSettings DEFAULT = new ConsoleSettings(true, null, List.of());

    static ConsoleSettings read(ConfigTable listener, List<String> certifiedNames) {
        Optional<String> port = listener.value("console-port", String::strip);
        boolean enabled = !port.equals(Optional.of("off"));
        Optional<Integer> number = listener.checked(
                "console-port", () -> port.filter(text -> enabled).map(ConfigValues.number(0, 65_535)));
        List<DestinationPattern> hosts = Stream.concat(
                        listener.list("console-hosts", ConsoleSettings::host).stream(),
                        certifiedNames.stream().map(ConsoleSettings::host))
                .toList();
        return new ConsoleSettings(enabled, number.orElse(null), hosts);
    }

    private static DestinationPattern host(String name) {
        if (name.contains(":") || name.contains("/")) {
            throw new IllegalArgumentException("Give only a host's name, with no scheme or port");
        }
        return new DestinationPattern(name.toLowerCase(Locale.ROOT));
    }
}
