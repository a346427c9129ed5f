package io.parley.internal.broker.config;

import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.link.BrokerDialler;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [brokers.name]} and {@code [routes."pattern"]} tables.
 *
 * @param brokers how to reach each of them, by name
 */
public record RouteTables(Map<String, Contact> brokers, List<Route> routes) {
    static final RouteTables NONE = new RouteTables(Map.of(), List.of());
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");

    /** Where another broker is, and the login that takes the place of the URL's own. */
    public record Contact(
            String url, @Nullable String user, @Nullable String password) {
        /** Throws an {@link IllegalArgumentException} that names what is wrong with the URL. */
        public BrokerDialler open() {
            return ServiceLoader.load(BrokerDialler.Opener.class, BrokerDialler.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException("Routes need io.parley:parley-client on the class path"))
                    .open(url, user, password);
        }

        /** The URL may have a password too. */
        @Override
        public String toString() {
            return "another broker's URL and login";
        }
    }

    public RouteSettings settings() {
        return new RouteSettings(brokers.keySet(), routes);
    }

    static RouteTables read(ConfigTable root) {
        ConfigTable brokerTables = root.table("brokers");
        Map<String, Contact> brokers = new HashMap<>();
        for (String name : brokerTables.keys()) {
            if (!NAME.matcher(name).matches() || name.equalsIgnoreCase(Route.LOCAL)) {
                throw brokerTables.error(
                        name,
                        "A broker's name has up to 64 letters, digits, hyphens and underscores, and is not local");
            }
            brokers.put(name, contact(brokerTables.table(name)));
        }
        ConfigTable routeTables = root.table("routes");
        if (routeTables.keys().size() > Limits.ROUTES) {
            throw root.error("routes", "There are more than " + Limits.ROUTES);
        }
        List<Route> routes = routeTables.keys().stream()
                .sorted()
                .map(pattern -> route(routeTables, pattern, brokers.keySet()))
                .toList();
        return new RouteTables(Map.copyOf(brokers), routes);
    }

    private static Contact contact(ConfigTable table) {
        table.allowOnly("url", "user", "password");
        Contact contact = new Contact(
                table.value("url", String::strip).orElseThrow(() -> table.error("url", "It is missing")),
                table.value("user", Function.identity()).orElse(null),
                table.secret("password", Function.identity()).orElse(null));
        table.checked("url", contact::open).close();
        return contact;
    }

    private static Route route(ConfigTable routes, String pattern, Set<String> brokers) {
        routes.checked(pattern, () -> new DestinationPattern(pattern));
        if (pattern.length() > Limits.NAME_CHARACTERS) {
            throw routes.error(pattern, "A pattern has up to " + Limits.NAME_CHARACTERS + " characters");
        }
        ConfigTable table = routes.table(pattern);
        table.allowOnly("to");
        List<String> to = table.list("to", name -> {
            if (!name.equals(Route.LOCAL) && !brokers.contains(name)) {
                throw new IllegalArgumentException(
                        Text.quote(name) + " is neither local nor the name of one of the [brokers]");
            }
            return name;
        });
        if (to.isEmpty() || to.size() > Limits.ROUTE_BROKERS || Set.copyOf(to).size() < to.size()) {
            throw table.error("to", "It must list from 1 to " + Limits.ROUTE_BROKERS + " different brokers");
        }
        return new Route(pattern, to);
    }
}
