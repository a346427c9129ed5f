package io.parley.catalog;

import org.jspecify.annotations.Nullable;

/** The rule for the names in declarations. */
final class Names {
    private static final int LONGEST = 256;

    private Names() {}

    static void checkCount(String what, int count) {
        if (count > Declaration.MOST_NAMES) {
            throw new IllegalArgumentException("A declaration is limited to " + Declaration.MOST_NAMES + " " + what);
        }
    }

    static void checkIfGiven(String what, @Nullable String name) {
        if (name != null) {
            check(what, name);
        }
    }

    static void check(String what, @Nullable String name) {
        if (name == null
                || name.isEmpty()
                || name.length() > LONGEST
                || !java.nio.charset.StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
            throw new IllegalArgumentException(
                    "The name of a " + what + " must be 1 to " + LONGEST + " characters of well-formed text");
        }
    }
}
