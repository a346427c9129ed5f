package io.parley.broker.selector;

import java.util.Arrays;
import java.util.function.Predicate;

/** The pattern of a LIKE. Matching takes at worst the length of the pattern times that of the text. */
final class LikePattern implements Predicate<String> {
    static final int NO_ESCAPE = -1;

    private static final int ANY_ONE = -2;
    private static final int ANY_RUN = -3;
    private static final int END = -4;

    /** Code points and wildcards, and then END. */
    private final int[] elements;

    /** Throws IllegalArgumentException if the last character is an escape with nothing to escape. */
    LikePattern(String pattern, int escape) {
        int[] parsed = new int[pattern.length() + 1];
        int count = 0;
        boolean escaped = false;
        for (int point : pattern.codePoints().toArray()) {
            if (escaped) {
                parsed[count++] = point;
                escaped = false;
            } else if (point == escape) {
                escaped = true;
            } else {
                parsed[count++] = switch (point) {
                    case '_' -> ANY_ONE;
                    case '%' -> ANY_RUN;
                    default -> point;
                };
            }
        }
        if (escaped) {
            throw new IllegalArgumentException("unfinished escape");
        }
        parsed[count] = END;
        elements = Arrays.copyOf(parsed, count + 1);
    }

    @Override
    public boolean test(String text) {
        int next = 0;
        int offset = 0;
        // Only the latest run is ever lengthened: it can take up whatever an earlier one could.
        int afterRun = -1;
        int runEnd = 0;
        while (offset < text.length()) {
            int element = elements[next];
            int point = text.codePointAt(offset);
            if (element == ANY_RUN) {
                afterRun = ++next;
                runEnd = offset;
                if (elements[next] == END) {
                    return true;
                }
            } else if (element == point || element == ANY_ONE) {
                next++;
                offset += Character.charCount(point);
            } else if (afterRun < 0) {
                return false;
            } else {
                runEnd += Character.charCount(text.codePointAt(runEnd));
                offset = runEnd;
                next = afterRun;
            }
        }
        while (elements[next] == ANY_RUN) {
            next++;
        }
        return elements[next] == END;
    }
}
