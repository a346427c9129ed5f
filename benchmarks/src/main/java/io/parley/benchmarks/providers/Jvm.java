package io.parley.benchmarks.providers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ResourceBundle;

/** Starts JVMs like this one, with the same flags for every provider. */
public final class Jvm {
    private Jvm() {}

    public static ProcessBuilder of(List<String> jvmArguments, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(tool("java"));
        command.addAll(List.of(
                ResourceBundle.getBundle("build").getString("broker.flags").split("\\s+")));
        command.addAll(jvmArguments);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
