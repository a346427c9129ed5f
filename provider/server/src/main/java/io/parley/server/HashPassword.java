package io.parley.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.broker.security.PasswordHash;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Prints a password's hash. The password is never an argument, which other processes could see. */
@Command(
        name = "hash-password",
        description =
                "Reads a password from the terminal or standard input, and prints a password-hash for parley.toml.")
final class HashPassword implements Callable<Integer> {
    @Override
    @SuppressWarnings("SystemConsoleNull") // Java 17 has no other test for a terminal.
    public Integer call() throws IOException {
        Console terminal = System.console();
        System.out.println(PasswordHash.of(terminal == null ? firstLine() : askTwice(terminal))
                .encoded());
        return 0;
    }

    private static String firstLine() throws IOException {
        String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        return Objects.toString(line, "").replaceFirst("\\A\\uFEFF", "");
    }

    private static String askTwice(Console terminal) {
        String password = ask(terminal, "Password: ");
        if (!password.equals(ask(terminal, "Again: "))) {
            throw new IllegalArgumentException("The two passwords differ");
        }
        return password;
    }

    private static String ask(Console terminal, String prompt) {
        char[] typed = terminal.readPassword("%s", prompt);
        return typed == null ? "" : new String(typed);
    }
}
