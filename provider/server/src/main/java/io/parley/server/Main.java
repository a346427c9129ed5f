package io.parley.server;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code parley.jar}. */
@Command(
        name = "parley",
        description = "A Jakarta Messaging broker with conversation groups.",
        subcommands = {Serve.class, HashPassword.class, Verify.class, Backup.class, Restore.class, Salvage.class})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    /** Runs a command and exits: with 0 for success, 1 for a failure, 2 for wrong usage, and 3 or 4 for damage. */
    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showShortLogName", "true");
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        System.exit(new CommandLine(new Main())
                .setParameterExceptionHandler((failure, given) -> {
                    CommandLine command = failure.getCommandLine();
                    command.getErr()
                            .println("parley: " + failure.getMessage() + ". See "
                                    + command.getCommandSpec().qualifiedName() + " --help.");
                    return 2;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("parley: " + failure.getMessage());
                    return 1;
                })
                .execute(arguments));
    }
}
