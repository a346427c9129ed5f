package io.parley.internal.broker.engine.routing;

import io.parley.internal.broker.engine.session.DestinationPattern;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives a name the value of the most specific pattern that it matches. */
public final class PatternTable<T> {
    private record Row<T>(DestinationPattern pattern, String text, T value) {}

    private final List<Row<T>> rows;

    /** Throws an {@link IllegalArgumentException} if a pattern is not one. */
    public PatternTable(Collection<T> values, Function<T, String> patternOf) {
        // Equally specific patterns go by their text, so that every broker chooses the same one.
        rows = values.stream()
                .map(value -> new Row<>(new DestinationPattern(patternOf.apply(value)), patternOf.apply(value), value))
                .sorted(Comparator.<Row<T>>comparingLong(row -> -row.pattern.specificity())
                        .thenComparing(row -> row.text))
                .toList();
    }

    public @Nullable T find(String name) {
        for (Row<T> row : rows) {
            if (row.pattern.matches(name)) {
                return row.value;
            }
        }
        return null;
    }

    /** The most specific comes first. */
    public List<T> values() {
        return rows.stream().map(row -> row.value).toList();
    }
}
