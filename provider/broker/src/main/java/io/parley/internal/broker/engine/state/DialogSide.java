package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Service;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.GroupKey;
import org.jspecify.annotations.Nullable;

/** One side of a dialog. It is kept small: an idle one has no {@link StoredGroup} object, and usually no string. */
public final class DialogSide {

    public final StoredDialog dialog;
    public final Service service;

    /** Null until this side has been made. */
    @Nullable
    StoredQueue queue;

    /** Null while its group is the one named after its handle. */
    @Nullable
    String chosenGroup;

    /** The other sides that have chosen the same group. */
    @Nullable
    DialogSide previous;

    @Nullable
    DialogSide next;

    /** Orders the sides that have chosen the same group. */
    long joined;

    DialogInfo.State state = DialogInfo.State.STARTED;
    byte priority;

    /** The number of the last message for this side, and so of the last that the far side has sent. */
    int sequence;

    StoredDialog.@Nullable Alarm timer;

    /** The message of its timer, until that is settled or withdrawn. */
    @Nullable
    StoredMessage timerMessage;

    /** Its messages that are not yet acknowledged, oldest first, linked through their parts. */
    @Nullable
    StoredMessage first;

    private @Nullable StoredMessage last;

    DialogSide(StoredDialog dialog, Service service) {
        this.dialog = dialog;
        this.service = service;
    }

    public long joined() {
        return joined;
    }

    public DialogInfo.State state() {
        return state;
    }

    public byte priority() {
        return priority;
    }

    public int sequence() {
        return sequence;
    }

    public StoredDialog.@Nullable Alarm timer() {
        return timer;
    }

    public @Nullable StoredMessage first() {
        return first;
    }

    public boolean hasTimerMessage() {
        return timerMessage != null;
    }

    /** The target's side does not exist until the first message for it is committed. */
    public boolean exists() {
        return queue != null;
    }

    /** Whether it is a target that has been made neither here nor, as far as this broker goes, on another. */
    boolean isUnmade() {
        return queue == null && state == DialogInfo.State.STARTED;
    }

    /** Its group, unless that has nothing but idle dialogs. */
    public @Nullable StoredGroup findGroup() {
        return first != null ? first.group : queue().findGroup(groupId());
    }

    public DialogHandle handle() {
        return new DialogHandle(dialog.id, this == dialog.initiator);
    }

    public DialogSide far() {
        return this == dialog.initiator ? dialog.target : dialog.initiator;
    }

    public boolean isOpen() {
        return queue != null && state != DialogInfo.State.ENDED;
    }

    /** Whether the broker is to end it now. */
    public boolean endsItself() {
        return service.selfEnding()
                && first == null
                && (state == DialogInfo.State.FAR_SIDE_ENDED || state == DialogInfo.State.ERROR);
    }

    public StoredQueue queue() {
        return requireNonNull(queue);
    }

    public String groupId() {
        return chosenGroup != null ? chosenGroup : handle().toString();
    }

    /** Where a target that does not exist yet will be, if the initiator has chosen that. */
    public @Nullable GroupKey chosenGroupKey() {
        return chosenGroup == null ? null : new GroupKey(Address.queue(service.queue()), chosenGroup);
    }

    /** Called only while its dialog is in use. */
    void choose(String group, MemoryAccount memory) {
        long before = groupBytes();
        chosenGroup = group.equals(handle().toString()) ? null : group;
        memory.addIndex(groupBytes() - before);
    }

    long groupBytes() {
        return chosenGroup == null ? 0 : HeapEstimates.NAME_BYTES / 2 + HeapEstimates.of(chosenGroup);
    }

    /** {@code JMSXGroupSeq} is an int, so after the highest comes 1 again. */
    int expectedSequence() {
        return sequence == Integer.MAX_VALUE ? 1 : sequence + 1;
    }

    int nextSequence() {
        sequence = expectedSequence();
        return sequence;
    }

    /** Whether it is open, and has not been told that the dialog is over. */
    boolean isListening() {
        return isOpen() && (state == DialogInfo.State.STARTED || state == DialogInfo.State.CONVERSING);
    }

    /** Makes the group's object if need be, so the caller must use it or reschedule it. */
    public StoredGroup group() {
        return first != null ? first.group : queue().group(groupId());
    }

    public GroupKey groupKey() {
        return first != null ? first.group.key() : new GroupKey(queue().address, groupId());
    }

    public DialogInfo info() {
        return new DialogInfo(
                handle(), dialog.contract, service.name(), far().service.name(), groupKey(), state);
    }

    void add(StoredMessage message) {
        DialogPart part = message.part();
        part.previous = last;
        if (last == null) {
            first = message;
        } else {
            last.part().next = message;
        }
        last = message;
        if (part.kind == DialogMessageKind.TIMER && !part.late) {
            timerMessage = message;
        }
    }

    void remove(StoredMessage message) {
        DialogPart part = message.part();
        if (part.previous == null) {
            first = part.next;
        } else {
            part.previous.part().next = part.next;
        }
        if (part.next == null) {
            last = part.previous;
        } else {
            part.next.part().previous = part.previous;
        }
        part.previous = null;
        part.next = null;
        if (timerMessage == message) {
            timerMessage = null;
        }
    }
}
