package io.parley.internal.broker.engine.routing;

import io.parley.internal.broker.engine.record.Route;
import java.util.List;
import java.util.Set;

/**
 * What the configuration says of routes.
 *
 * @param brokers the names of those that this broker dials
 * @param routes each of them comes into force once it would split no group
 */
public record RouteSettings(Set<String> brokers, List<Route> routes) {
    public static final RouteSettings NONE = new RouteSettings(Set.of(), List.of());
}
