package io.parley.internal.broker.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.testing.Seeds;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DestinationPatternTest {
    @Test
    void matchesWhatTheEquivalentRegularExpressionDoes() {
        Random random = Seeds.random(1);
        for (int round = 0; round < 50_000; round++) {
            String pattern = text(random, "ab.**").replaceAll("\\*{3,}", "**") + (round % 2 == 0 ? "a" : "");
            String name = text(random, "ab.").substring(1);
            String expression =
                    pattern.replace(".", "\\.").replace("**", ".{0,}").replace("*", "[^.]*");
            assertThat(new DestinationPattern(pattern).matches(name))
                    .as("%s on %s", pattern, name)
                    .isEqualTo(name.matches(expression));
        }
    }

    @Test
    void aNameThatWouldMakeAMatcherBacktrackIsAnswered() {
        assertThat(new DestinationPattern("**a".repeat(30) + "b").matches("a".repeat(50_000)))
                .isFalse();
    }

    private static String text(Random random, String alphabet) {
        return random.ints(1 + random.nextInt(6), 0, alphabet.length())
                .mapToObj(at -> alphabet.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
