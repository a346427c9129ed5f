package io.parley.internal.server;

import io.parley.broker.Management;
import io.parley.broker.routes.RemoteStatus;
import io.parley.broker.routes.RouteStatus;
import io.parley.internal.server.terminal.ExitCode;
import io.parley.internal.server.terminal.TextTable;
import io.parley.protocol.Text;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands for routes, and for the other brokers that they lead to. */
final class RouteCommands {
    private RouteCommands() {}

    @Command(
            name = "routes",
            description = "Lists the routes, with what waits on each and its last error.",
            footer = "  parley routes")
    static int routes(@Mixin CommandContext context) {
        List<RouteStatus> routes = context.management().routes();
        TextTable<RouteStatus> table = new TextTable<RouteStatus>()
                .column("Pattern", RouteStatus::pattern)
                .column("To", route -> String.join(", ", route.to()))
                .column("Depth", RouteStatus::depth)
                .column("Oldest", RouteStatus::oldestAge)
                .column("Last error", RouteStatus::lastError);
        if (context.json || routes.isEmpty()) {
            context.report(routes, "There are no routes.");
        } else {
            table.asRows(routes).forEach(context.terminal::print);
            routes.stream()
                    .filter(route -> !route.to().equals(route.configured()))
                    .map(RouteCommands::describeChange)
                    .forEach(context.terminal::print);
        }
        return ExitCode.DONE;
    }

    @Command(
            name = "brokers",
            description = "Lists the brokers that this one forwards to or has heard from.",
            footer = "  parley brokers")
    static int brokers(@Mixin Listing listing) {
        TextTable<RemoteStatus> table = new TextTable<RemoteStatus>()
                .column("Name", RemoteStatus::name)
                .column("User", RemoteStatus::user)
                .column("Connected", RemoteStatus::connected)
                .column("Depth", RemoteStatus::depth)
                .column("Oldest", RemoteStatus::oldestAge)
                .column("Dialogs", RemoteStatus::dialogs)
                .column("Failed at", RemoteStatus::lastErrorAt)
                .column("Last error", RemoteStatus::lastError);
        return listing.print("There are no other brokers.", table::asRows, Management::remoteBrokers);
    }

    @Command(
            name = "apply-route",
            description = {
                "Brings a changed route into force although groups would move.",
                "Their messages and state stay on their old brokers, and new messages go to their new ones."
            },
            footer = {"  parley routes", "  parley apply-route 'orders.**'"})
    static int applyRoute(
            @Parameters(index = "0", paramLabel = "PATTERN", description = "As routes lists it.") String pattern,
            @Mixin Confirmation confirmation,
            @Mixin CommandContext context) {
        confirmation.ask(context, () -> "Change the route " + Text.quote(pattern) + ", even if that splits groups?");
        return context.reportAction(
                context.management().applyRoute(pattern),
                "Applied the route " + Text.quote(pattern) + ".",
                () -> "No change to a route with that pattern is waiting.");
    }

    @Command(
            name = "reset-broker",
            description = {
                "Starts afresh with another broker, after either was wiped or restored.",
                "Their dialogs get an Error. A broker that is not configured is forgotten, and its messages become dead letters."
            },
            footer = {"  parley brokers", "  parley reset-broker east"})
    static int resetBroker(
            @Parameters(index = "0", paramLabel = "NAME", description = "As brokers lists it.") String name,
            @Mixin Confirmation confirmation,
            @Mixin CommandContext context) {
        confirmation.ask(context, () -> "Reset the broker " + Text.quote(name) + ", and break off its dialogs?");
        return context.reportAction(
                context.management().resetBroker(name),
                "Reset the broker " + Text.quote(name) + ".",
                () -> "Nothing is known of a broker with that name.");
    }

    private static String describeChange(RouteStatus route) {
        return "The route " + Text.quote(route.pattern()) + " is to "
                + (route.configured().isEmpty() ? "go" : "lead to " + String.join(", ", route.configured()))
                + route.obstacle()
                        .map(obstacle -> ", but " + Text.escape(obstacle))
                        .orElse("") + ".";
    }
}
