package io.parley.examples.lookup;

import io.parley.examples.Example;
import java.time.Duration;

/** Runs one service of the look-up as a process of its own, until it is killed. */
public final class Serve {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private Serve() {}

    /** Takes the broker's URL and the service's name. */
    public static void main(String[] arguments) throws Exception {
        Example.launch(arguments, "URL SERVICE", factory -> {
            Services.declare(factory);
            AutoCloseable service = switch (arguments[1]) {
                case Services.INFORMATION -> EmployeeInformation.start(factory, PATIENCE);
                case Services.PAYROLL -> new Payroll(factory);
                case Services.BENEFITS -> Benefits.start(factory);
                default ->
                    throw new IllegalArgumentException("The service is GetEmployeeInformation, Payroll or Benefits");
            };
            try (service) {
                System.out.println(arguments[1] + " is running");
                Thread.currentThread().join();
            }
        });
    }
}
