package io.parley.broker.management;

import io.parley.protocol.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which sides of dialogs are meant: those that match every part that is not null. Start from {@link #ALL}.
 *
 * @param group needs a queue
 * @param olderThan never matches a dialog whose {@linkplain DialogStatus#begun beginning} is not known
 */
public record DialogFilter(
        @Nullable String queue,
        @Nullable String group,
        @Nullable String handle,
        DialogStatus.@Nullable State state,
        @Nullable Duration olderThan) {

    public static final DialogFilter ALL = new DialogFilter(null, null, null, null, null);

    /** Only the sides that receive from this queue. */
    public DialogFilter inQueue(String only) {
        return new DialogFilter(only, group, handle, state, olderThan);
    }

    /** Only the sides in this group. */
    public DialogFilter inGroup(String onlyQueue, String onlyGroup) {
        return new DialogFilter(onlyQueue, onlyGroup, handle, state, olderThan);
    }

    /** Only this side. */
    public DialogFilter withHandle(String only) {
        return new DialogFilter(queue, group, only, state, olderThan);
    }

    /** Only the sides in this state. */
    public DialogFilter inState(DialogStatus.State only) {
        return new DialogFilter(queue, group, handle, only, olderThan);
    }

    /** Only the dialogs that began at least this long ago. */
    public DialogFilter agedAtLeast(Duration age) {
        return new DialogFilter(queue, group, handle, state, age);
    }

    /** In words, for a log. */
    @Override
    public String toString() {
        return Stream.of(
                        queue == null ? null : "queue " + Text.quote(queue),
                        group == null ? null : "group " + Text.quote(group),
                        handle == null ? null : "handle " + Text.quote(handle),
                        state == null ? null : "state " + state,
                        olderThan == null ? null : "an age over " + Text.duration(olderThan))
                .filter(Objects::nonNull)
                .reduce((first, second) -> first + " and " + second)
                .orElse("everything");
    }
}
