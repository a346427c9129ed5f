package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.StreamPosition;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.Wire;
import java.util.List;
import java.util.UUID;
import java.util.function.LongUnaryOperator;

/** The records of routes, of the other brokers, and of what has passed between them and this one. */
public sealed interface RouteChange extends Change {
    /** The route is in force or, if it has no brokers, is so no longer. */
    record RouteSet(Route route) implements RouteChange {
        @Override
        public void write(ByteBuf out) {
            Route.write(out, route);
        }
    }

    /** The sender spreads the queue's groups over the brokers with these identities. With none, nobody does any more. */
    record HomesSet(Address queue, UUID sender, List<UUID> brokers) implements RouteChange {
        public HomesSet with(List<UUID> newBrokers) {
            return new HomesSet(queue, sender, newBrokers);
        }

        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeId(out, sender);
            Wire.writeList(out, brokers, Wire::writeId);
        }
    }

    /** Adds or replaces all that is known of another broker. What waits for it stays. */
    record RemoteSet(RemoteTerms terms, StreamPositions positions) implements RouteChange {
        @Override
        public void write(ByteBuf out) {
            terms.write(out);
            positions.write(out);
        }
    }

    /** Another broker is forgotten, with its empty transmission queue. */
    record RemoteDropped(String remote) implements RouteChange {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, remote);
        }
    }

    /** Says how far the other broker can have got. It is on disk before a batch leaves, so that a backup gives itself away. */
    record Transmitted(String remote, StreamPosition position) implements RouteChange {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, remote);
            position.write(out);
        }
    }

    /** The other broker has stored these messages, which leave the transmission queue. */
    record Confirmed(String remote, StreamPosition position, long[] messages) implements RouteChange {
        static Confirmed read(ByteBuf in) {
            return new Confirmed(Wire.readString(in), StreamPosition.read(in), Ids.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, remote);
            position.write(out);
            Ids.write(out, messages);
        }
    }

    /** A batch of the other broker's takes effect, together with the position that keeps it from doing so twice. */
    record Received(String remote, StreamPosition position, long baseId, TransactionChanges changes)
            implements RouteChange, Change.WithPayloads {
        public Received with(TransactionChanges newChanges) {
            return new Received(remote, position, baseId, newChanges);
        }

        @Override
        public Change relocated(LongUnaryOperator move) {
            return with(changes.relocated(move));
        }

        static Received read(ByteBuf in) {
            return new Received(
                    Wire.readString(in), StreamPosition.read(in), Wire.readNumber(in), TransactionChanges.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, remote);
            position.write(out);
            Wire.writeNumber(out, baseId);
            changes.write(out);
        }
    }

    /** A dead letter goes back, under a new id, to a queue that is on another broker. */
    record Rerouted(long message, long newId, String remote, Address queue) implements RouteChange {
        static Rerouted read(ByteBuf in) {
            return new Rerouted(Wire.readNumber(in), Wire.readNumber(in), Wire.readString(in), Address.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, newId);
            Wire.writeString(out, remote);
            queue.write(out);
        }
    }
}
