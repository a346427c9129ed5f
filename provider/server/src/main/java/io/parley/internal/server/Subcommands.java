package io.parley.internal.server;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.DialogStatus;
import io.parley.internal.broker.config.ConfigValues;
import io.parley.internal.protocol.BranchId;
import io.parley.protocol.Text;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The list of the commands, and the types of their arguments. A command is a class or a static method. */
final class Subcommands {
    /** The help lists them in this order. */
    private static final String NAMES = """
            serve reload hash-password verify backup restore salvage
            status stuck why queues subscriptions queue groups dialogs connections transactions in-doubt routes brokers
            browse send receive import
            states state set-state delete-state history replay park resume skip roll-back retry-dead-letters pause purge delete-queue end-dialogs declarations drop decide forget apply-route reset-broker cluster
            """;

    private static final String CLUSTER_NAMES = "status hand-over add remove replace";

    private Subcommands() {}

    /** Adds them all, or only what the first argument needs, since picocli takes some milliseconds to read each. */
    static void addTo(CommandLine parley, String firstArgument) {
        add(
                parley,
                firstArgument,
                NAMES,
                Stream.<AnnotatedElement>concat(
                        Stream.of(
                                Serve.class,
                                HashPassword.class,
                                Browse.class,
                                Send.class,
                                Receive.class,
                                Import.class,
                                ClusterCommands.class),
                        Stream.of(
                                        DataCommands.class,
                                        BrokerCommands.class,
                                        QueueCommands.class,
                                        GroupCommands.class,
                                        StateCommands.class,
                                        HistoryCommands.class,
                                        DeclarationCommands.class,
                                        DialogCommands.class,
                                        BranchCommands.class,
                                        RouteCommands.class)
                                .flatMap(type -> Stream.of(type.getDeclaredMethods()))));
        CommandLine cluster = parley.getSubcommands().get("cluster");
        if (cluster != null) {
            add(cluster, "", CLUSTER_NAMES, Stream.of(ClusterCommands.class.getDeclaredMethods()));
        }
        parley.addSubcommand(new Completion())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, converter(ConfigValues::duration))
                .registerConverter(
                        DeclarationCommands.Kind.class,
                        converter(ConfigValues.choice(DeclarationCommands.Kind.values())))
                .registerConverter(BranchId.class, converter(Subcommands::xid))
                .registerConverter(
                        DialogStatus.State.class, converter(ConfigValues.choice(DialogStatus.State.values())));
    }

    private static void add(CommandLine parent, String wanted, String names, Stream<AnnotatedElement> candidates) {
        Map<String, AnnotatedElement> commands = candidates
                .filter(candidate -> candidate.isAnnotationPresent(Command.class))
                .collect(Collectors.toMap(Subcommands::nameOf, command -> command));
        for (String name : commands.containsKey(wanted) ? List.of(wanted) : List.of(names.split("\\s+"))) {
            parent.addSubcommand(new CommandLine(commands.get(name), parent.getFactory()));
        }
    }

    private static String nameOf(AnnotatedElement command) {
        return requireNonNull(command.getAnnotation(Command.class)).name();
    }

    @SuppressWarnings("UnusedException") // Picocli's exception takes no cause.
    private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    private static BranchId xid(String text) {
        try {
            return BranchId.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(Text.quote(text) + " is not an Xid as in-doubt lists them", e);
        }
    }

    @Command(
            name = "completion",
            description = "Prints a completion script for bash and zsh.",
            footerHeading = "%nExample:%n",
            footer = {"  alias parley='java -jar /opt/parley/parley.jar'", "  source <(parley completion)"})
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    static final class Completion implements Runnable {
        @Spec
        CommandSpec spec;

        @Override
        public void run() {
            spec.commandLine()
                    .getOut()
                    .println(AutoComplete.bash("parley", spec.root().commandLine()));
        }
    }
}
