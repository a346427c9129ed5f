package io.parley.internal.protocol.reply;

import io.netty.buffer.ByteBuf;
import io.parley.catalog.Declaration;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.RouteFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the broker tells a client, about the request whose id the {@link Reply} carries. */
public sealed interface Event extends Encodable {
    TaggedCodec<Event> CODEC = new TaggedCodec<Event>()
            .with(1, Done.class, in -> new Done())
            .with(2, Failed.class, in -> new Failed(Wire.readEnum(in, Fault.values()), Wire.readString(in)))
            .with(3, Offer.class, Offer::read)
            .with(4, Denied.class, in -> new Denied(Wire.readEnum(in, Fault.values()), Wire.readString(in)))
            .with(5, Recall.class, in -> new Recall())
            .with(6, RolledBack.class, in -> new RolledBack(Wire.readString(in)))
            .with(7, Page.class, in -> new Page(Wire.readList(in, Delivery::read), in.readBoolean()))
            .with(8, Welcome.class, Welcome::read)
            .with(9, Declared.class, in -> new Declared(Wire.readList(in, Declarations::read)))
            .with(10, CatalogChanged.class, in -> new CatalogChanged())
            .with(11, Dialogs.class, in -> new Dialogs(Wire.readList(in, DialogInfo::read)))
            .with(12, XaResult.class, in -> new XaResult(in.readInt(), Wire.readString(in)))
            .with(13, InDoubt.class, in -> new InDoubt(Wire.readList(in, BranchId::read)))
            .with(14, Managed.class, in -> new Managed(Wire.readOptional(in, Wire::readString), Wire.readString(in)))
            .with(15, Redirect.class, in -> new Redirect(Wire.readList(in, Wire::readString), Wire.readString(in)))
            .with(16, Route.class, in -> new Route(RouteFrame.CODEC.read(in)));

    /** The one event that completes a command. */
    sealed interface Answer extends Event {}

    /** The command took effect, and that is on disk. */
    record Done() implements Answer {
        @Override
        public void write(ByteBuf out) {}
    }

    /** The command took no effect. */
    record Failed(Fault fault, String message) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeEnum(out, fault);
            Wire.writeString(out, message);
        }
    }

    /**
     * Answers a demand. The items are only reserved until the client claims them, which it does in order.
     *
     * @param more whether the group that was asked for had further messages to give
     * @param acknowledgeAhead whether the client may go from one message to the next with only a {@link Command.Acknowledge}
     */
    record Offer(List<OfferItem> items, boolean more, boolean acknowledgeAhead) implements Event {
        public Offer(List<OfferItem> items, boolean more) {
            this(items, more, false);
        }

        /** The first release's broker ends it before the last field. */
        static Offer read(ByteBuf in) {
            return new Offer(Wire.readList(in, OfferItem::read), in.readBoolean(), in.isReadable() && in.readBoolean());
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, items, OfferItem::write);
            out.writeBoolean(more).writeBoolean(acknowledgeAhead);
        }
    }

    /** Answers a demand that cannot be met. */
    record Denied(Fault fault, String message) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeEnum(out, fault);
            Wire.writeString(out, message);
        }
    }

    /** Asks the client to claim the offer now, so that what it has not used goes back. */
    record Recall() implements Event {
        @Override
        public void write(ByteBuf out) {}
    }

    /** The broker has rolled back the unit of work and the offer, as of the claim with this id. The next commit fails. */
    record RolledBack(String reason) implements Event {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, reason);
        }
    }

    /** Some of the messages that a browser sees. */
    record Page(List<Delivery> messages, boolean more) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, messages, Delivery::write);
            out.writeBoolean(more);
        }
    }

    /**
     * Answers a greeting.
     *
     * @param broker identifies its data
     * @param incarnation changes when the broker restarts
     * @param restricted whether the connection may lack a right
     * @param outcomes for each session of a client that has been here before, its last request that changed something
     * @param featureLevel the highest that the broker can read. It may still refuse what its data's level lacks.
     */
    record Welcome(
            UUID broker,
            long incarnation,
            boolean restricted,
            BrokerLimits limits,
            Map<Integer, Long> outcomes,
            int featureLevel)
            implements Answer {
        static Welcome read(ByteBuf in) {
            return new Welcome(
                    Wire.readId(in),
                    in.readLong(),
                    in.readBoolean(),
                    BrokerLimits.read(in),
                    readOutcomes(in),
                    FeatureLevel.readIfPresent(in));
        }

        private static Map<Integer, Long> readOutcomes(ByteBuf in) {
            Map<Integer, Long> outcomes = new HashMap<>();
            for (int left = Wire.readLength(in); left > 0; left--) {
                outcomes.put(Wire.readCount(in), Wire.readNumber(in));
            }
            return outcomes;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, broker);
            out.writeLong(incarnation).writeBoolean(restricted);
            limits.write(out);
            Wire.writeNumber(out, outcomes.size());
            outcomes.forEach((session, request) -> {
                Wire.writeNumber(out, session);
                Wire.writeNumber(out, request);
            });
            Wire.writeNumber(out, featureLevel);
        }
    }

    /**
     * Answers a greeting or {@link Command.Locate} at a node that does not lead its cluster, which then closes the connection.
     *
     * @param leader a URL for each of the leader's listeners, or none if the node knows of no leader
     * @param reason names the node, and says what it is doing
     */
    record Redirect(List<String> leader, String reason) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, leader, Wire::writeString);
            Wire.writeString(out, reason);
        }
    }

    /** Everything that has been declared. */
    record Declared(List<Declaration> declarations) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, declarations, Declarations::write);
        }
    }

    /** Comes unasked, to the connection itself, when the declarations or its user's rights have changed. */
    record CatalogChanged() implements Event {
        @Override
        public void write(ByteBuf out) {}
    }

    /** The open sides that were asked about. */
    record Dialogs(List<DialogInfo> dialogs) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, dialogs, DialogInfo::write);
        }
    }

    /** Any outcome of an XA command but plain success, with the code that XA gives it. */
    record XaResult(int code, String message) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out.writeInt(code), message);
        }
    }
    /** The branches that are prepared, wait for their other resources, or were decided by an operator. */
    record InDoubt(List<BranchId> branches) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, branches, BranchId::write);
        }
    }

    /** The result of an operator's call as JSON or, with the kind of a refusal, its reason. */
    record Managed(@Nullable String refusal, String text) implements Answer {
        @Override
        public void write(ByteBuf out) {
            Wire.writeOptional(out, refusal, Wire::writeString);
            Wire.writeString(out, text);
        }
    }

    /** What a broker says to one that has dialled it. */
    record Route(RouteFrame frame) implements Event {
        @Override
        public void write(ByteBuf out) {
            RouteFrame.CODEC.write(out, frame);
        }
    }
}
