package io.parley.protocol;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks of the broker.
 *
 * <p>A session has at most one demand or offer outstanding. A {@link Claim} ends it, by saying how many of the offer's
 * items the application was given: those join the unit of work, and the rest go back as if never offered.
 */
public sealed interface Command extends Encodable {
    Union<Command> CODEC = new Union<Command>()
            .with(1, Hello.class, Hello::read)
            .with(2, OpenSession.class, in -> new OpenSession(in.readBoolean()))
            .with(3, CloseSession.class, in -> new CloseSession(Wire.readCount(in)))
            .with(4, OpenConsumer.class, OpenConsumer::read)
            .with(5, CloseConsumer.class, in -> new CloseConsumer(Wire.readCount(in)))
            .with(6, Send.class, in -> new Send(Wire.readList(in, Outgoing::read)))
            .with(7, Fetch.class, Fetch::read)
            .with(8, Commit.class, Commit::read)
            .with(9, Rollback.class, in -> new Rollback(Wire.readCount(in)));

    /** A command that ends the session's outstanding demand or offer. */
    sealed interface Claim extends Command {
        int taken();
    }

    /** The first command of a connection. The mark and the version lead it in every version of the protocol. */
    record Hello(int version, int heartbeatTimeoutMillis) implements Command {
        public static final int VERSION = 1;
        private static final int MARK = 0x50524c59;

        static Hello read(ByteBuf in) {
            if (in.readInt() != MARK) {
                throw new MalformedException("this is not a Parley client");
            }
            int version = in.readInt();
            if (version != VERSION) {
                throw new MalformedException("the client speaks version " + version
                        + " of the protocol, and this broker speaks version " + VERSION);
            }
            return new Hello(version, Wire.readCount(in));
        }

        @Override
        public void write(ByteBuf out) {
            out.writeInt(MARK).writeInt(version);
            Wire.writeNumber(out, heartbeatTimeoutMillis);
        }
    }

    /** Has no answer. */
    record OpenSession(boolean transacted) implements Command {
        @Override
        public void write(ByteBuf out) {
            out.writeBoolean(transacted);
        }
    }

    /** Rolls back and forgets the session. */
    record CloseSession(int taken) implements Claim {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
        }
    }

    record OpenConsumer(int consumer, Address source) implements Command {
        static OpenConsumer read(ByteBuf in) {
            return new OpenConsumer(Wire.readCount(in), Address.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, consumer);
            source.write(out);
        }
    }

    /** Follows a claim, so that nothing is outstanding for the consumer. */
    record CloseConsumer(int consumer) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, consumer);
        }
    }

    /** Stores messages at once, outside the unit of work. */
    record Send(List<Outgoing> messages) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, messages, Outgoing::write);
        }
    }

    /** Only its demand, if it has one, is answered. */
    record Fetch(int taken, @Nullable Demand demand) implements Claim {
        static Fetch read(ByteBuf in) {
            return new Fetch(Wire.readCount(in), Wire.readOptional(in, Demand::read));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
            Wire.writeOptional(out, demand, Demand::write);
        }
    }

    /**
     * Ends the unit of work and asks for the next work, so that a transaction is one round trip.
     *
     * @param keep how many of the last messages received are still being handled, and so pass to the next unit of work
     * @param hold a group that stays locked although its messages are acknowledged
     */
    record Commit(
            int taken,
            int keep,
            @Nullable GroupKey hold,
            List<Outgoing> sends,
            List<StateWrite> states,
            @Nullable Demand demand)
            implements Claim {

        static Commit read(ByteBuf in) {
            return new Commit(
                    Wire.readCount(in),
                    Wire.readCount(in),
                    Wire.readOptional(in, GroupKey::read),
                    Wire.readList(in, Outgoing::read),
                    Wire.readList(in, StateWrite::read),
                    Wire.readOptional(in, Demand::read));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
            Wire.writeNumber(out, keep);
            Wire.writeOptional(out, hold, GroupKey::write);
            Wire.writeList(out, sends, Outgoing::write);
            Wire.writeList(out, states, StateWrite::write);
            Wire.writeOptional(out, demand, Demand::write);
        }
    }

    record Rollback(int taken) implements Claim {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
        }
    }
}
