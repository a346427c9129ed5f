package io.parley.broker.management;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one step of bulk work did. Work that is given up half-way stays half done, and can be started again.
 *
 * @param done how many messages, groups or dialogs it dealt with
 * @param skipped how many it had to leave as they were
 * @param next what to pass as {@code after} for the next step, unless the work is finished
 */
public record Progress(long done, long skipped, Optional<String> next) {
    /** Takes every step, and returns the totals. */
    public static Progress finish(Function<@Nullable String, Progress> step) {
        return finish(step, totals -> {});
    }

    /** Takes every step, and tells the listener the totals after each. */
    public static Progress finish(Function<@Nullable String, Progress> step, Consumer<Progress> listener) {
        Progress totals = new Progress(0, 0, Optional.empty());
        do {
            Progress more = step.apply(totals.next.orElse(null));
            totals = new Progress(totals.done + more.done, totals.skipped + more.skipped, more.next);
            listener.accept(totals);
        } while (totals.next.isPresent());
        return totals;
    }
}
