package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import org.jspecify.annotations.Nullable;

/** What another broker is to do with a message. */
public sealed interface Envelope extends NextPlace, Encodable {
    TaggedCodec<Envelope> CODEC =
            new TaggedCodec<Envelope>().with(1, ToQueue.class, ToQueue::read).with(2, ToSide.class, ToSide::read);

    /** What the message counts as coming from, if it becomes a dead letter before it has been forwarded. */
    Address origin();

    /** Whether it has something that an application has sent. */
    boolean hasMessage();

    /** A send to a queue. Its delay and its de-duplication id are left to the broker that has the queue. */
    record ToQueue(
            Address origin,
            @Nullable String group,
            boolean persistent,
            long dueMillis,
            @Nullable String deduplicationId)
            implements Envelope {
        /** For a persistent message with no delay or de-duplication id. */
        public ToQueue(Address queue, @Nullable String group) {
            this(queue, group, true, 0, null);
        }

        @Override
        public boolean hasMessage() {
            return true;
        }

        static ToQueue read(ByteBuf in) {
            return new ToQueue(
                    Address.read(in),
                    Wire.readOptional(in, Wire::readString),
                    in.readBoolean(),
                    Wire.readNumber(in),
                    Wire.readOptional(in, Wire::readString));
        }

        @Override
        public void write(ByteBuf out) {
            origin.write(out);
            Wire.writeOptional(out, group, Wire::writeString);
            Wire.writeNumber(out.writeBoolean(persistent), dueMillis);
            Wire.writeOptional(out, deduplicationId, Wire::writeString);
        }
    }

    /** The order is part of the format. */
    enum Step {
        MESSAGE,
        END,
        /** The other side is not told, but its broker must know that nothing more will come. */
        SILENT_END
    }

    /** A message or the end of one side of a dialog, for the other side. */
    record ToSide(
            DialogHandle sender,
            Step step,
            int sequence,
            @Nullable DialogError error,
            @Nullable DialogOpening opening) implements Envelope {
        private static final Step[] STEPS = Step.values();

        /** The dead letters of one side keep their order. */
        @Override
        public String group() {
            return sender.toString();
        }

        @Override
        public Address origin() {
            return Address.queue(sender.toString());
        }

        @Override
        public boolean hasMessage() {
            return step == Step.MESSAGE;
        }

        static ToSide read(ByteBuf in) {
            return new ToSide(
                    DialogHandle.read(in),
                    Wire.readEnum(in, STEPS),
                    Wire.readCount(in),
                    Wire.readOptional(in, DialogError::read),
                    Wire.readOptional(in, DialogOpening::read));
        }

        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, sender);
            Wire.writeEnum(out, step);
            Wire.writeNumber(out, sequence);
            Wire.writeOptional(out, error, DialogError::write);
            Wire.writeOptional(out, opening, DialogOpening::write);
        }
    }
}
