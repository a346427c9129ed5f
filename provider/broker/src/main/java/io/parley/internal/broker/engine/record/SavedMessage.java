package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.TypedValues;
import io.parley.internal.protocol.Wire;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message in a checkpoint.
 *
 * @param group the number of its group, unless it is for an open side of a dialog, whose group it is in
 * @param details null for most
 */
public record SavedMessage(
        long id,
        int group,
        int priority,
        long location,
        @Nullable Details details) implements CheckpointItem {
    /**
     * What only some messages have.
     *
     * @param properties what the broker has added
     * @param blame set if it is the last of its group to have failed
     */
    public record Details(
            long expirationMillis,
            long dueMillis,
            Map<String, @Nullable Object> properties,
            int deliveries,
            int attempts,
            boolean suspect,
            @Nullable Blame blame,
            @Nullable Part part,
            @Nullable NextPlace nextPlace) {
        private static final int SUSPECT = 1;
        private static final int HAS_TIMER = 2;
        private static final int HAS_ENVELOPE = 4;

        static Details read(ByteBuf in) {
            long expirationMillis = Wire.readNumber(in);
            long dueMillis = Wire.readNumber(in);
            Map<String, @Nullable Object> properties = TypedValues.readMap(in);
            int deliveries = (int) Wire.readNumber(in);
            int attempts = Wire.readCount(in);
            int flags = in.readByte();
            return new Details(
                    expirationMillis,
                    dueMillis,
                    properties,
                    deliveries,
                    attempts,
                    (flags & SUSPECT) != 0,
                    Wire.readOptional(in, Blame::read),
                    Wire.readOptional(in, Part::read),
                    (flags & HAS_TIMER) != 0
                            ? GroupTimer.read(in)
                            : (flags & HAS_ENVELOPE) != 0 ? Envelope.CODEC.read(in) : null);
        }

        static void write(ByteBuf out, Details details) {
            Wire.writeNumber(out, details.expirationMillis);
            Wire.writeNumber(out, details.dueMillis);
            TypedValues.writeMap(out, details.properties);
            Wire.writeNumber(out, details.deliveries);
            Wire.writeNumber(out, details.attempts);
            out.writeByte((details.suspect ? SUSPECT : 0)
                    | (details.nextPlace instanceof GroupTimer ? HAS_TIMER : 0)
                    | (details.nextPlace instanceof Envelope ? HAS_ENVELOPE : 0));
            Wire.writeOptional(out, details.blame, Blame::write);
            Wire.writeOptional(out, details.part, Part::write);
            if (details.nextPlace instanceof GroupTimer timer) {
                timer.write(out);
            } else if (details.nextPlace instanceof Envelope envelope) {
                Envelope.CODEC.write(out, envelope);
            }
        }
    }

    /** How the group is held back, as in {@link Change.HeldBack}. Without a delay it is free to be tried. */
    public record Blame(long untilMillis, long delayMillis, boolean parked) {
        static Blame read(ByteBuf in) {
            return new Blame(Wire.readNumber(in), Wire.readNumber(in), in.readBoolean());
        }

        static void write(ByteBuf out, Blame blame) {
            Wire.writeNumber(out, blame.untilMillis);
            Wire.writeNumber(out, blame.delayMillis);
            out.writeBoolean(blame.parked);
        }
    }

    /**
     * Its part in a dialog.
     *
     * @param source set if the side has ended or the message is a dead letter, since the dialog may then be gone
     */
    public record Part(
            DialogHandle handle,
            DialogMessageKind kind,
            int sequence,
            long atMillis,
            @Nullable DialogError error,
            boolean late,
            @Nullable Source source) {
        static Part read(ByteBuf in) {
            return new Part(
                    DialogHandle.read(in),
                    Wire.readEnum(in, DialogMessageKind.values()),
                    readSequence(in),
                    Wire.readNumber(in),
                    Wire.readOptional(in, DialogError::read),
                    in.readBoolean(),
                    Wire.readOptional(in, Source::read));
        }

        static void write(ByteBuf out, Part part) {
            DialogHandle.write(out, part.handle);
            Wire.writeEnum(out, part.kind);
            Wire.writeNumber(out, part.sequence);
            Wire.writeNumber(out, part.atMillis);
            Wire.writeOptional(out, part.error, DialogError::write);
            Wire.writeOptional(out.writeBoolean(part.late), part.source, Source::write);
        }
    }

    /**
     * What a message has to say of the side that it was for.
     *
     * @param farService null at the first feature level, which has no history that could need it
     */
    public record Source(
            String service,
            String contract,
            Address queue,
            boolean deadLetter,
            @Nullable String farService) {
        private static final int DEAD_LETTER = 1;
        private static final int HAS_FAR_SERVICE = 2;

        static Source read(ByteBuf in) {
            String service = Wire.readString(in);
            String contract = Wire.readString(in);
            Address queue = Address.read(in);
            int flags = in.readByte();
            return new Source(
                    service,
                    contract,
                    queue,
                    (flags & DEAD_LETTER) != 0,
                    (flags & HAS_FAR_SERVICE) == 0 ? null : Wire.readString(in));
        }

        static void write(ByteBuf out, Source source) {
            Wire.writeString(out, source.service);
            Wire.writeString(out, source.contract);
            source.queue.write(out);
            out.writeByte((source.deadLetter ? DEAD_LETTER : 0) | (source.farService == null ? 0 : HAS_FAR_SERVICE));
            if (source.farService != null) {
                Wire.writeString(out, source.farService);
            }
        }
    }

    /** The first release let a dialog's numbers overflow, and wrote them as negative ones. */
    static int readSequence(ByteBuf in) {
        return (int) Wire.readNumber(in) & Integer.MAX_VALUE;
    }

    public SavedMessage at(long newLocation) {
        return new SavedMessage(id, group, priority, newLocation, details);
    }

    static SavedMessage read(ByteBuf in) {
        return new SavedMessage(
                Wire.readNumber(in),
                Wire.readCount(in),
                in.readByte(),
                Wire.readNumber(in),
                Wire.readOptional(in, Details::read));
    }

    @Override
    public void write(ByteBuf out) {
        Wire.writeNumber(out, id);
        Wire.writeNumber(out, group);
        Wire.writeNumber(out.writeByte(priority), location);
        Wire.writeOptional(out, details, Details::write);
    }
}
