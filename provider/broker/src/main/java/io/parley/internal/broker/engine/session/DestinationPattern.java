package io.parley.internal.broker.engine.session;

import io.parley.protocol.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A set of names: {@code *} stands for any text without a dot, and {@code **} for any text at all. */
public final class DestinationPattern {
    private static final int WITHIN_PART = -1;
    private static final int ANYTHING = -2;

    private final String prefix;

    /** What follows the prefix: characters and the two wildcards. */
    private final int[] steps;

    /** Throws an {@link IllegalArgumentException} that names what is wrong. */
    public DestinationPattern(String pattern) {
        if (pattern.isEmpty() || pattern.contains("***")) {
            throw new IllegalArgumentException(Text.quote(pattern) + " is not a name or a pattern with * or **");
        }
        prefix = pattern.split("\\*", 2)[0];
        steps = new int[pattern.replace("**", "*").length() - prefix.length()];
        for (int step = 0, at = prefix.length(); step < steps.length; step++, at++) {
            if (pattern.startsWith("**", at)) {
                steps[step] = ANYTHING;
                at++;
            } else {
                steps[step] = pattern.charAt(at) == '*' ? WITHIN_PART : pattern.charAt(at);
            }
        }
    }

    /** Reads each character of the name once, so that no name can hold up the broker. */
    public boolean matches(String name) {
        if (!name.startsWith(prefix)) {
            return false;
        }
        if (steps.length == 0) {
            return name.length() == prefix.length();
        }
        if (steps.length == 1 && steps[0] == ANYTHING) {
            return true;
        }
        // Whether the name so far matches the first so many steps. The first step is a wildcard.
        boolean[] reached = new boolean[steps.length + 1];
        reached[0] = true;
        reached[1] = true;
        for (int at = prefix.length(); at < name.length(); at++) {
            advance(reached, name.charAt(at));
        }
        return reached[steps.length];
    }

    /** Is false only if no name matches both. */
    public boolean mayOverlap(DestinationPattern other) {
        return prefix.startsWith(other.prefix) || other.prefix.startsWith(prefix);
    }

    /** Higher for a narrower pattern: by its plain characters, and then an exact name, {@code *} and {@code **}. */
    public long specificity() {
        long score = (long) prefix.length() << Integer.SIZE;
        for (int step : steps) {
            score += step < 0 ? step : 1L << Integer.SIZE;
        }
        return score;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DestinationPattern that
                && prefix.equals(that.prefix)
                && Arrays.equals(steps, that.steps);
    }

    @Override
    public int hashCode() {
        return prefix.hashCode();
    }

    private void advance(boolean[] reached, char next) {
        boolean before = reached[0];
        reached[0] = false;
        for (int step = 0; step < steps.length; step++) {
            boolean here = reached[step + 1];
            reached[step + 1] = steps[step] < 0
                    ? reached[step]
                            || (here && (steps[step] == ANYTHING || (next != '.' && next != Rights.EVERY_RUN_OF_WORDS)))
                    : before && steps[step] == next;
            before = here;
        }
    }
}
