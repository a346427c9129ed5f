package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Service;
import io.parley.protocol.DialogInfo;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Handle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One side of a dialog. It is kept small: an idle one has no {@link Group} object, and usually no string. */
final class Endpoint {
    /** What the holder of its group has done to it and not yet committed, and so must no longer be offered. */
    enum Withdrawn {
        NOTHING,
        TIMER,
        EVERYTHING
    }

    final Dialog dialog;
    final Service service;

    /** Null until this side has been made. */
    @Nullable
    Queue queue;

    /** Null while its group is the one named after its handle. */
    @Nullable
    String chosenGroup;

    /** The other sides that have chosen the same group. */
    @Nullable
    Endpoint previous;

    @Nullable
    Endpoint next;

    /** Orders the sides that have chosen the same group. */
    long joined;

    DialogInfo.State state = DialogInfo.State.STARTED;
    Withdrawn withdrawn = Withdrawn.NOTHING;
    byte priority;

    /** The number of the last message for this side. */
    int sequence;

    Dialog.@Nullable Alarm timer;

    /** Whether a timer's message may be among its messages, so that it is worth looking for. */
    boolean timerFired;

    /** Its messages that are not yet acknowledged, oldest first, linked through their parts. */
    @Nullable
    Entry first;

    private @Nullable Entry last;

    Endpoint(Dialog dialog, Service service) {
        this.dialog = dialog;
        this.service = service;
    }

    Handle handle() {
        return new Handle(dialog.id, this == dialog.initiator);
    }

    Endpoint far() {
        return this == dialog.initiator ? dialog.target : dialog.initiator;
    }

    boolean isOpen() {
        return queue != null && state != DialogInfo.State.ENDED;
    }

    /** Whether the broker is to end it now. */
    boolean endsItself() {
        return service.selfEnding()
                && first == null
                && (state == DialogInfo.State.FAR_SIDE_ENDED || state == DialogInfo.State.ERROR);
    }

    Queue queue() {
        return requireNonNull(queue);
    }

    String groupId() {
        return chosenGroup != null ? chosenGroup : handle().toString();
    }

    void choose(String group) {
        chosenGroup = group.equals(handle().toString()) ? null : group;
    }

    /** Its group as the journal has it, if its holder has been shown steps that may include a move. */
    @Nullable
    String groupBeforePreview() {
        Work holder = holder();
        return holder == null ? null : holder.previewed.get(this);
    }

    /** Makes the group's object if need be, so the caller must use it or reschedule it. */
    Group group() {
        return first != null ? first.group : queue().group(groupId());
    }

    /** Who has its group locked or reserved. */
    @Nullable
    Work holder() {
        Group group = first != null ? first.group : queue().groups.get(groupId());
        return group == null ? null : group.holder;
    }

    /** As the holder of its group sees it. */
    DialogInfo info() {
        DialogInfo info = committedInfo();
        return withdrawn == Withdrawn.EVERYTHING ? info.with(info.group(), DialogInfo.State.ENDED) : info;
    }

    DialogInfo committedInfo() {
        GroupKey key = first != null ? first.group.key() : new GroupKey(queue().address, groupId());
        return new DialogInfo(
                handle(), dialog.contract, service.name(), far().service.name(), key, state);
    }

    List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (Entry entry = first; entry != null; entry = entry.part().next) {
            entries.add(entry);
        }
        return entries;
    }

    void add(Entry entry) {
        if (last == null) {
            first = entry;
        } else {
            last.part().next = entry;
        }
        last = entry;
    }

    void remove(Entry entry) {
        Entry before = null;
        for (Entry at = requireNonNull(first); at != entry; at = requireNonNull(at.part().next)) {
            before = at;
        }
        if (before == null) {
            first = entry.part().next;
        } else {
            before.part().next = entry.part().next;
        }
        if (last == entry) {
            last = before;
        }
        entry.part().next = null;
    }
}
