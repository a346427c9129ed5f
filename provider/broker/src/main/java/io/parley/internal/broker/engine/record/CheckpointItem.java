package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One item of a checkpoint. Dialogs come before messages, and messages come in the order of their ids. */
public sealed interface CheckpointItem extends Encodable
        permits CheckpointItem.Summary,
                CheckpointItem.Setting,
                CheckpointItem.Branch,
                CheckpointItem.GroupName,
                CheckpointItem.State,
                CheckpointItem.DeduplicationId,
                CheckpointItem.TimerContent,
                CheckpointItem.StateUse,
                CheckpointItem.Retained,
                CheckpointItem.CauseText,
                CheckpointItem.Cause,
                CheckpointItem.FarBroker,
                SavedDialog,
                SavedMessage {
    TaggedCodec<CheckpointItem> CODEC = new TaggedCodec<CheckpointItem>()
            .with(1, Summary.class, in -> new Summary(Wire.readNumber(in), Wire.readList(in, RequestOrigin::read)))
            .with(2, Setting.class, in -> new Setting(Change.CODEC.read(in)))
            .with(3, Branch.class, Branch::read)
            .with(4, SavedDialog.class, SavedDialog::read)
            .with(5, GroupName.class, GroupName::read)
            .with(6, SavedMessage.class, SavedMessage::read)
            .with(7, State.class, in -> new State(Wire.readCount(in), Wire.readNumber(in)))
            .with(8, DeduplicationId.class, in -> new DeduplicationId(Wire.readId(in), Wire.readNumber(in)))
            .with(9, TimerContent.class, in -> new TimerContent(DialogHandle.read(in), Wire.readNumber(in)))
            .with(10, StateUse.class, in -> new StateUse(Wire.readCount(in), Wire.readNumber(in)))
            .with(11, Retained.class, in -> new Retained(Wire.readCount(in), RetainedMessage.read(in)))
            .with(13, CauseText.class, in -> new CauseText(Wire.readNumber(in), Wire.readString(in)))
            .with(14, Cause.class, Cause::read)
            .with(15, FarBroker.class, in -> new FarBroker(Wire.readId(in), Wire.readString(in)));

    /** The last id that was given out, and the last request of each session that took effect. */
    record Summary(long lastId, List<RequestOrigin> outcomes) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, lastId);
            Wire.writeList(out, outcomes, (buffer, origin) -> origin.write(buffer));
        }
    }

    /** A record that still holds: the identity, a declaration, a subscription, an unsettled offer, or a queue's policy, stop or pause. */
    record Setting(Change change) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Change.CODEC.write(out, change);
        }
    }

    /**
     * An XA branch that has been prepared.
     *
     * @param prepared with the locks that it has now, and no changes if those have taken effect or never will
     * @param holding whether it has been committed and not yet released
     */
    record Branch(BranchChange.Prepared prepared, Stage stage, boolean holding) implements CheckpointItem {
        /** The order is part of the format. */
        public enum Stage {
            PREPARED,
            HEURISTICALLY_COMMITTED,
            HEURISTICALLY_ROLLED_BACK,
            DONE
        }

        static Branch read(ByteBuf in) {
            return new Branch(BranchChange.Prepared.read(in), Wire.readEnum(in, Stage.values()), in.readBoolean());
        }

        @Override
        public void write(ByteBuf out) {
            prepared.write(out);
            Wire.writeEnum(out, stage);
            out.writeBoolean(holding);
        }
    }

    /**
     * Gives the next number, from 0, to a group or, without an id, to a queue's ungrouped messages of one priority.
     *
     * @param number is spelt out so that a salvage can go on past a lost part
     */
    record GroupName(int number, Address queue, @Nullable String id, int priority) implements CheckpointItem {
        static GroupName read(ByteBuf in) {
            return new GroupName(
                    Wire.readCount(in), Address.read(in), Wire.readOptional(in, Wire::readString), in.readByte());
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, number);
            queue.write(out);
            Wire.writeOptional(out, id, Wire::writeString);
            out.writeByte(priority);
        }
    }

    /** Where the state of the group with that number is. */
    record State(int group, long location) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, group);
            Wire.writeNumber(out, location);
        }
    }

    /** The digest of a destination and an id, and when it is forgotten. */
    record DeduplicationId(UUID digest, long untilMillis) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, digest);
            Wire.writeNumber(out, untilMillis);
        }
    }

    /** Follows a dialog, and says where the properties of one side's timer are. */
    record TimerContent(DialogHandle handle, long location) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out, location);
        }
    }

    /** Follows a dialog, and names the broker that has the side which is not here. */
    record FarBroker(UUID dialog, String remote) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, dialog);
            Wire.writeString(out, remote);
        }
    }

    /** Follows the state of the group with that number, and says when the group was last in use. */
    record StateUse(int group, long atMillis) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, group);
            Wire.writeNumber(out, atMillis);
        }
    }

    /** The next message in the history of the queue that the group with that number is in. */
    record Retained(int group, RetainedMessage message) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, group);
            message.write(out);
        }
    }

    /** Gives a number to a text that causes of failure share. */
    record CauseText(long number, String text) implements CheckpointItem {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, number);
            Wire.writeString(out, text);
        }
    }

    /** A {@link ReportedFailure}, with the numbers of its texts. It comes after those, and before its message. */
    record Cause(long message, long causeId, long atMillis, boolean inherited, List<Long> texts)
            implements CheckpointItem {
        static Cause read(ByteBuf in) {
            return new Cause(
                    Wire.readNumber(in),
                    Wire.readNumber(in),
                    Wire.readNumber(in),
                    in.readBoolean(),
                    Wire.readList(in, Wire::readNumber));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, causeId);
            Wire.writeNumber(out, atMillis);
            Wire.writeList(out.writeBoolean(inherited), texts, Wire::writeNumber);
        }
    }
}
