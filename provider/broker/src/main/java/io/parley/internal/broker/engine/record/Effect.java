package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One step of a commit. Whatever depends on the moment (ids, times, locations) is decided before it is recorded, and
 * the rest (sequence numbers, the target's side, who is told of an end) follows from the state as it is applied.
 */
public sealed interface Effect extends Encodable
        permits NewMessage,
                Effect.OnDialog,
                Effect.Undeliverable,
                Effect.Deduplicated,
                Effect.GroupTimerSet,
                Effect.Routed {
    TaggedCodec<Effect> CODEC = new TaggedCodec<Effect>()
            .with(1, NewMessage.class, NewMessage::read)
            .with(2, Begun.class, Begun::read)
            .with(3, Sent.class, in -> new Sent(DialogHandle.read(in), Wire.readNumber(in), Wire.readNumber(in)))
            .with(4, Ended.class, Ended::read)
            .with(5, Moved.class, in -> new Moved(DialogHandle.read(in), Wire.readString(in)))
            .with(6, TimerSet.class, in -> new TimerSet(DialogHandle.read(in), Wire.readNumber(in)))
            .with(
                    7,
                    AlarmFired.class,
                    in -> new AlarmFired(
                            DialogHandle.read(in), in.readBoolean(), Wire.readNumber(in), Wire.readNumber(in)))
            .with(
                    8,
                    Undeliverable.class,
                    in -> new Undeliverable(
                            GroupKey.read(in), Address.read(in), Wire.readNumber(in), Wire.readNumber(in)))
            .with(
                    9,
                    Deduplicated.class,
                    in -> new Deduplicated(Wire.readId(in), Wire.readNumber(in), Wire.readNumber(in)))
            .with(10, GroupTimerSet.class, GroupTimerSet::read)
            .with(11, TargetGroupChosen.class, in -> new TargetGroupChosen(DialogHandle.read(in), Wire.readString(in)))
            .with(12, TimerContentSet.class, in -> new TimerContentSet(DialogHandle.read(in), Wire.readNumber(in)))
            .with(13, Routed.class, Routed::read)
            .with(
                    14,
                    TargetBrokerChosen.class,
                    in -> new TargetBrokerChosen(DialogHandle.read(in), Wire.readOptional(in, Wire::readString)))
            .with(15, Arrived.class, Arrived::read)
            .with(16, BrokenOff.class, BrokenOff::read);

    /** The same, with the location of its payload, if it has one, passed through the function. */
    Effect relocated(LongUnaryOperator move);

    /** What happens to one side of a dialog. */
    sealed interface OnDialog extends Effect {
        DialogHandle handle();

        @Override
        default Effect relocated(LongUnaryOperator move) {
            return this;
        }
    }

    /** No expiry is 0. */
    record Begun(
            DialogHandle handle, String service, String farService, String contract, GroupKey group, long expiryMillis)
            implements OnDialog {
        static Begun read(ByteBuf in) {
            return new Begun(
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
            Wire.writeNumber(out, expiryMillis);
        }
    }

    record Sent(DialogHandle handle, long id, long location) implements OnDialog {
        @Override
        public Effect relocated(LongUnaryOperator move) {
            return new Sent(handle, id, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out, id);
            Wire.writeNumber(out, location);
        }
    }

    /** The id and the time are for the message that tells the other side, which a silent end does not. */
    record Ended(
            DialogHandle handle, @Nullable DialogError error, boolean silent, long id, long atMillis, long location)
            implements OnDialog {
        private static final int SILENT = 1;
        private static final int HAS_LOCATION = 2;

        /** Without a payload, which would have properties for the message. */
        public Ended(DialogHandle handle, @Nullable DialogError error, boolean silent, long id, long atMillis) {
            this(handle, error, silent, id, atMillis, Location.NONE);
        }

        static Ended read(ByteBuf in) {
            DialogHandle handle = DialogHandle.read(in);
            DialogError error = Wire.readOptional(in, DialogError::read);
            int flags = in.readByte();
            return new Ended(
                    handle,
                    error,
                    (flags & SILENT) != 0,
                    Wire.readNumber(in),
                    Wire.readNumber(in),
                    (flags & HAS_LOCATION) == 0 ? Location.NONE : Wire.readNumber(in));
        }

        @Override
        public Effect relocated(LongUnaryOperator move) {
            return location == Location.NONE
                    ? this
                    : new Ended(handle, error, silent, id, atMillis, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeOptional(out, error, DialogError::write);
            Wire.writeNumber(out.writeByte((silent ? SILENT : 0) | (location == Location.NONE ? 0 : HAS_LOCATION)), id);
            Wire.writeNumber(out, atMillis);
            if (location != Location.NONE) {
                Wire.writeNumber(out, location);
            }
        }
    }

    record Moved(DialogHandle handle, String group) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, group);
        }
    }

    /** A time of 0 cancels it. */
    record TimerSet(DialogHandle handle, long atMillis) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out, atMillis);
        }
    }

    /** The message of the side's timer is to have the properties of this payload. */
    record TimerContentSet(DialogHandle handle, long location) implements OnDialog {
        @Override
        public Effect relocated(LongUnaryOperator move) {
            return new TimerContentSet(handle, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out, location);
        }
    }

    /** The initiator has named the group that the target's side is to be made in. */
    record TargetGroupChosen(DialogHandle handle, String group) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeString(out, group);
        }
    }

    /** This side's timer has fired, or the dialog's lifetime has run out, which also uses the id after this one. */
    record AlarmFired(DialogHandle handle, boolean lifetime, long id, long atMillis) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeNumber(out.writeBoolean(lifetime), id);
            Wire.writeNumber(out, atMillis);
        }
    }

    /** The target's side is to be made on that other broker, or with none on this one. */
    record TargetBrokerChosen(DialogHandle handle, @Nullable String remote) implements OnDialog {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            Wire.writeOptional(out, remote, Wire::writeString);
        }
    }

    /** A step of a side on another broker has come. It also uses the id after this one, in case it shows a gap. */
    record Arrived(String remote, Envelope.ToSide envelope, long id, long atMillis, long location) implements OnDialog {
        /** The side that it is for. */
        @Override
        public DialogHandle handle() {
            return envelope.sender().far();
        }

        @Override
        public Effect relocated(LongUnaryOperator move) {
            return location == Location.NONE
                    ? this
                    : new Arrived(remote, envelope, id, atMillis, move.applyAsLong(location));
        }

        static Arrived read(ByteBuf in) {
            return new Arrived(
                    Wire.readString(in),
                    Envelope.ToSide.read(in),
                    Wire.readNumber(in),
                    Wire.readNumber(in),
                    Wire.readNumber(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, remote);
            envelope.write(out);
            Wire.writeNumber(out, id);
            Wire.writeNumber(out, atMillis);
            Wire.writeNumber(out, location);
        }
    }

    /** The side cannot go on with its far side on another broker, and is told why. */
    record BrokenOff(DialogHandle handle, DialogError error, long id, long atMillis) implements OnDialog {
        static BrokenOff read(ByteBuf in) {
            return new BrokenOff(DialogHandle.read(in), DialogError.read(in), Wire.readNumber(in), Wire.readNumber(in));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
            DialogError.write(out, error);
            Wire.writeNumber(out, id);
            Wire.writeNumber(out, atMillis);
        }
    }

    /** A send to a queue on another broker joins that broker's transmission queue. */
    record Routed(long id, String remote, Envelope.ToQueue envelope, int priority, long expirationMillis, long location)
            implements Effect {
        @Override
        public Effect relocated(LongUnaryOperator move) {
            return new Routed(id, remote, envelope, priority, expirationMillis, move.applyAsLong(location));
        }

        static Routed read(ByteBuf in) {
            return new Routed(
                    Wire.readNumber(in),
                    Wire.readString(in),
                    Envelope.ToQueue.read(in),
                    in.readByte(),
                    Wire.readNumber(in),
                    Wire.readNumber(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, id);
            Wire.writeString(out, remote);
            envelope.write(out);
            Wire.writeNumber(out.writeByte(priority), expirationMillis);
            Wire.writeNumber(out, location);
        }
    }

    /** A reply on a dialog that is over, which would have gone to this group. */
    record Undeliverable(GroupKey group, Address deadLetterQueue, long id, long location) implements Effect {
        @Override
        public Effect relocated(LongUnaryOperator move) {
            return new Undeliverable(group, deadLetterQueue, id, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
            deadLetterQueue.write(out);
            Wire.writeNumber(out, id);
            Wire.writeNumber(out, location);
        }
    }

    /**
     * Comes before the copies of a send that has a de-duplication id. If the id is known when the commit takes effect, they are left out.
     *
     * @param digest of the destination and the id
     * @param lastId that of the last copy
     */
    record Deduplicated(UUID digest, long windowMillis, long lastId) implements Effect {
        @Override
        public Effect relocated(LongUnaryOperator move) {
            return this;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, digest);
            Wire.writeNumber(out, windowMillis);
            Wire.writeNumber(out, lastId);
        }
    }

    /** Takes away the timer's message, whether or not it is due, and unless there is no location adds a delayed one. */
    record GroupTimerSet(Address queue, GroupTimer timer, long id, long dueMillis, long location) implements Effect {
        static GroupTimerSet read(ByteBuf in) {
            return new GroupTimerSet(
                    Address.read(in),
                    GroupTimer.read(in),
                    Wire.readNumber(in),
                    Wire.readNumber(in),
                    Wire.readNumber(in));
        }

        @Override
        public Effect relocated(LongUnaryOperator move) {
            return new GroupTimerSet(queue, timer, id, dueMillis, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            timer.write(out);
            Wire.writeNumber(out, id);
            Wire.writeNumber(out, dueMillis);
            Wire.writeNumber(out, location);
        }
    }
}
