package io.parley.broker.management;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Part of a list. A page can be short, or even empty, and still have a next one. What changes between two pages may be
 * missed or shown twice.
 *
 * @param next what to pass as {@code after} for the next page, unless this is the last
 */
public record Page<T>(List<T> items, Optional<String> next) {
    /** The highest limit. */
    public static final int LARGEST = 1000;

    /** The items of every page, which are fetched as they are needed. */
    public static <T> Stream<T> all(Function<@Nullable String, Page<T>> list) {
        return Stream.iterate(
                        Optional.of(list.apply(null)),
                        Optional::isPresent,
                        page -> page.flatMap(Page::next).map(list))
                .flatMap(page -> page.orElseThrow().items().stream());
    }

    /** The same page, with each item converted. */
    public <R> Page<R> map(Function<T, R> conversion) {
        return new Page<>(items.stream().map(conversion).toList(), next);
    }
}
