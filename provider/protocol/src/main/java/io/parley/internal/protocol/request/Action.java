package io.parley.internal.protocol.request;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Packet;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import org.jspecify.annotations.Nullable;

/** Something that a session does, at once or as part of its transaction: a send, a step in a dialog, or a change to a group's timer. */
public sealed interface Action extends Encodable permits OutgoingMessage, Action.OnDialog, Action.SetGroupTimer {
    TaggedCodec<Action> CODEC = new TaggedCodec<Action>()
            .with(1, OutgoingMessage.class, OutgoingMessage::read)
            .with(2, Begin.class, Begin::read)
            .with(3, SendMessage.class, in -> new SendMessage(DialogHandle.read(in), Wire.readBytes(in)))
            .with(4, End.class, End::read)
            .with(5, Move.class, in -> new Move(DialogHandle.read(in), Wire.readString(in)))
            .with(6, SetTimer.class, in -> new SetTimer(DialogHandle.read(in), Wire.readNumber(in)))
            .with(7, SetGroupTimer.class, SetGroupTimer::read)
            .with(8, ChooseTargetGroup.class, in -> new ChooseTargetGroup(DialogHandle.read(in), Wire.readString(in)))
            .with(9, SetTimerContent.class, in -> new SetTimerContent(DialogHandle.read(in), Wire.readBytes(in)))
            .with(
                    10,
                    ChooseTargetBroker.class,
                    in -> new ChooseTargetBroker(DialogHandle.read(in), Wire.readString(in)));

    /** About what it takes to send and to record, and never less. */
    long size();

    /** Whether it is meant to outlive the broker. */
    boolean persistent();

    /** A step that one side of a dialog takes. */
    sealed interface OnDialog extends Action {

        DialogHandle handle();

        @Override
        default boolean persistent() {
            return true;
        }

        @Override
        default long size() {
            return Packet.ITEM_BYTES;
        }
    }

    /**
     * Begins a dialog.
     *
     * @param group the initiator's; the handle's own text names a new one, which needs no lock first
     * @param lifetimeMillis 0 for no limit
     */
    record Begin(
            DialogHandle handle,
            String service,
            String farService,
            String contract,
            GroupKey group,
            long lifetimeMillis)
            implements OnDialog {
        static Begin read(ByteBuf in) {
            return new Begin(
                    DialogHandle.read(in),
                    Wire.readString(in),
                    Wire.readString(in),
                    Wire.readString(in),
                    GroupKey.read(in),
                    Wire.readNumber(in));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, service);
            Wire.writeString(out, farService);
            Wire.writeString(out, contract);
            GroupKey.write(out, group);
            Wire.writeNumber(out, lifetimeMillis);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES
                    + group.size()
                    + Wire.mostBytes(service)
                    + Wire.mostBytes(farService)
                    + Wire.mostBytes(contract);
        }
    }

    /** Sends a message to the other side. */
    record SendMessage(DialogHandle handle, byte[] content) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeBytes(out, content);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + (long) content.length;
        }
    }

    /** The content has properties for the other side's EndDialog or Error, as that of a {@link SetTimerContent} has. */
    record End(DialogHandle handle, @Nullable DialogError error, byte @Nullable [] content) implements OnDialog {
        private static final int HAS_ERROR = 1;
        private static final int HAS_CONTENT = 2;

        public End(DialogHandle handle, @Nullable DialogError error) {
            this(handle, error, null);
        }

        static End read(ByteBuf in) {
            DialogHandle handle = DialogHandle.read(in);
            int flags = in.readByte();
            return new End(
                    handle,
                    (flags & HAS_ERROR) == 0 ? null : DialogError.read(in),
                    (flags & HAS_CONTENT) == 0 ? null : Wire.readBytes(in));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            out.writeByte((error == null ? 0 : HAS_ERROR) | (content == null ? 0 : HAS_CONTENT));
            if (error != null) {
                DialogError.write(out, error);
            }
            if (content != null) {
                Wire.writeBytes(out, content);
            }
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES
                    + (error == null ? 0 : Wire.mostBytes(error.description()))
                    + (content == null ? 0 : content.length);
        }
    }

    record Move(DialogHandle handle, String group) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, group);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + Wire.mostBytes(group);
        }
    }

    /** The delay counts from the commit. */
    record SetTimer(DialogHandle handle, long delayMillis) implements OnDialog {
        public static final long CANCEL = -1;

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out, delayMillis);
        }
    }

    /** Follows a begin, and names the broker of the target's route that the target's side is to be made on. */
    record ChooseTargetBroker(DialogHandle handle, String broker) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, broker);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + Wire.mostBytes(broker);
        }
    }

    /** Follows a begin, and names the group that the target's side is to be made in. */
    record ChooseTargetGroup(DialogHandle handle, String group) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, group);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + Wire.mostBytes(group);
        }
    }

    /** Follows the setting of a side's timer whose message is to have properties, such as those of a trace. A broker whose data cannot hold them leaves them out. */
    record SetTimerContent(DialogHandle handle, byte[] content) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeBytes(out, content);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + (long) content.length;
        }
    }

    /**
     * Replaces the timer of that type in a group that the transaction holds.
     *
     * @param delayMillis counts from the commit
     * @param content the message that it becomes, or null to cancel it
     */
    record SetGroupTimer(GroupKey group, String type, long delayMillis, byte @Nullable [] content) implements Action {
        /** The broker adds this property, with the timer's type, to a timer's message. */
        public static final String PROPERTY = "JMS_ParleyTimer";

        static SetGroupTimer read(ByteBuf in) {
            return new SetGroupTimer(
                    GroupKey.read(in),
                    Wire.readString(in),
                    Wire.readNumber(in),
                    Wire.readOptional(in, Wire::readBytes));
        }

        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
            Wire.writeString(out, type);
            Wire.writeNumber(out, delayMillis);
            Wire.writeOptional(out, content, Wire::writeBytes);
        }

        @Override
        public long size() {
            return Packet.ITEM_BYTES + group.size() + Wire.mostBytes(type) + (content == null ? 0 : content.length);
        }

        @Override
        public boolean persistent() {
            return true;
        }
    }
}
