package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Declaration;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.StreamPosition;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;
import io.parley.protocol.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One atomic change of durable state. Messages are named by id, and bodies and state by their location in the journal. */
public sealed interface Change extends Encodable
        permits BranchChange,
                RouteChange,
                Change.WithPayloads,
                Change.Offered,
                Change.OfferedTo,
                Change.Acknowledged,
                Change.Returned,
                Change.Failed,
                Change.HeldBack,
                Change.Resumed,
                Change.DeadLettered,
                Change.Stopped,
                Change.StoppedBy,
                Change.FailureReported,
                Change.PolicySet,
                Change.WholePolicySet,
                Change.TimePassed,
                Change.Due,
                Change.Dropped,
                Change.Deleted,
                Change.Forgotten,
                Change.Subscribed,
                Change.Declared,
                Change.Undeclared,
                Change.Identified,
                Change.Paused,
                Change.StateDeleted,
                Change.StateKept,
                Change.HistoryBegun,
                Change.HistoryTrimmed,
                Change.Retried,
                Change.IdsRetired,
                Change.RecordsCounted,
                Change.LevelRaised,
                Change.SetAside {
    TaggedCodec<Change> CODEC = new TaggedCodec<Change>()
            .with(1, Committed.class, Committed::read)
            .with(2, Offered.class, in -> new Offered(Ids.read(in)))
            .with(3, Returned.class, in -> new Returned(Ids.read(in)))
            .with(4, Failed.class, in -> new Failed(Ids.read(in), Ids.read(in)))
            .with(5, HeldBack.class, HeldBack::read)
            .with(6, Resumed.class, in -> new Resumed(Wire.readNumber(in)))
            .with(7, DeadLettered.class, DeadLettered::read)
            .with(8, Stopped.class, in -> new Stopped(Address.read(in), in.readBoolean()))
            .with(9, PolicySet.class, PolicySet::read)
            .with(10, Due.class, in -> new Due(Wire.readNumber(in), Wire.readNumber(in)))
            .with(11, Dropped.class, in -> new Dropped(Wire.readNumber(in)))
            .with(12, Subscribed.class, Subscribed::read)
            .with(13, Deleted.class, in -> new Deleted(Address.read(in), Wire.readOptional(in, RequestOrigin::read)))
            .with(14, Forgotten.class, in -> new Forgotten(Wire.readId(in), Wire.readCount(in)))
            .with(15, Declared.class, in -> new Declared(Declarations.read(in)))
            .with(16, BrokerStep.class, in -> new BrokerStep(Effect.CODEC.read(in)))
            .with(17, Identified.class, in -> new Identified(Wire.readId(in)))
            .with(18, BranchChange.Prepared.class, BranchChange.Prepared::read)
            .with(19, BranchChange.Decided.class, BranchChange.Decided::read)
            .with(
                    20,
                    BranchChange.Released.class,
                    in -> new BranchChange.Released(BranchId.read(in), Wire.readNumber(in)))
            .with(
                    21,
                    BranchChange.HeuristicForgotten.class,
                    in -> new BranchChange.HeuristicForgotten(BranchId.read(in)))
            .with(22, Paused.class, in -> new Paused(Address.read(in), in.readBoolean()))
            .with(23, StateDeleted.class, in -> new StateDeleted(GroupKey.read(in)))
            .with(24, Retried.class, in -> new Retried(Wire.readNumber(in), Wire.readNumber(in), Address.read(in)))
            .with(25, IdsRetired.class, in -> new IdsRetired(Wire.readNumber(in)))
            .with(26, RecordsCounted.class, in -> new RecordsCounted(Wire.readNumber(in)))
            .with(27, LevelRaised.class, in -> new LevelRaised(Wire.readCount(in)))
            .with(28, WholePolicySet.class, WholePolicySet::read)
            .with(29, TimePassed.class, in -> new TimePassed(Wire.readNumber(in)))
            .with(30, Undeclared.class, in -> new Undeclared(Declarations.read(in)))
            .with(31, StateSet.class, in -> new StateSet(GroupKey.read(in), Wire.readNumber(in)))
            .with(32, StateKept.class, in -> new StateKept(GroupKey.read(in)))
            .with(33, HistoryBegun.class, in -> new HistoryBegun(Address.read(in), Wire.readNumber(in)))
            .with(34, HistoryTrimmed.class, in -> new HistoryTrimmed(Address.read(in), Wire.readCount(in)))
            .with(40, FailureReported.class, in -> new FailureReported(Wire.readNumber(in), ReportedFailure.read(in)))
            .with(41, StoppedBy.class, StoppedBy::read)
            .with(50, OfferedTo.class, in -> new OfferedTo(RequestOrigin.read(in), Ids.read(in), in.readBoolean()))
            .with(51, Acknowledged.class, in -> new Acknowledged(RequestOrigin.read(in), Wire.readCount(in)))
            .with(60, RouteChange.RouteSet.class, in -> new RouteChange.RouteSet(Route.read(in)))
            .with(
                    61,
                    RouteChange.HomesSet.class,
                    in -> new RouteChange.HomesSet(Address.read(in), Wire.readId(in), Wire.readList(in, Wire::readId)))
            .with(
                    62,
                    RouteChange.RemoteSet.class,
                    in -> new RouteChange.RemoteSet(RemoteTerms.read(in), StreamPositions.read(in)))
            .with(63, RouteChange.RemoteDropped.class, in -> new RouteChange.RemoteDropped(Wire.readString(in)))
            .with(
                    64,
                    RouteChange.Transmitted.class,
                    in -> new RouteChange.Transmitted(Wire.readString(in), StreamPosition.read(in)))
            .with(65, RouteChange.Confirmed.class, RouteChange.Confirmed::read)
            .with(66, RouteChange.Received.class, RouteChange.Received::read)
            .with(67, RouteChange.Rerouted.class, RouteChange.Rerouted::read);

    /** A change that names payloads. */
    sealed interface WithPayloads extends Change
            permits Committed, BrokerStep, StateSet, BranchChange.Prepared, RouteChange.Received {
        /** The same, with the location of each passed through the function, always in the same order. */
        Change relocated(LongUnaryOperator move);
    }

    /** A unit of work takes effect, with its messages' ids after the base. */
    record Committed(RequestOrigin origin, long baseId, TransactionChanges changes) implements WithPayloads {
        static Committed read(ByteBuf in) {
            return new Committed(RequestOrigin.read(in), Wire.readNumber(in), TransactionChanges.read(in));
        }

        @Override
        public Change relocated(LongUnaryOperator move) {
            return new Committed(origin, baseId, changes.relocated(move));
        }

        @Override
        public void write(ByteBuf out) {
            origin.write(out);
            Wire.writeNumber(out, baseId);
            changes.write(out);
        }
    }

    /** Counts a delivery before it leaves, so that after a crash it is flagged as one that may have happened. */
    record Offered(long[] messages) implements Change {
        @Override
        public void write(ByteBuf out) {
            Ids.write(out, messages);
        }
    }

    /**
     * Says what a session was last offered, so that it can still acknowledge that on a later link.
     *
     * @param messages has 0 in place of one that is not durable, and is empty once the offer has been settled
     * @param inProcess whether the session dies with the broker, so that its acknowledgements are recorded
     */
    record OfferedTo(RequestOrigin demand, long[] messages, boolean inProcess) implements Change {
        @Override
        public void write(ByteBuf out) {
            demand.write(out);
            Ids.write(out, messages);
            out.writeBoolean(inProcess);
        }
    }

    /** A session in the broker's process has finished with so many of the messages of its {@link OfferedTo}. */
    record Acknowledged(RequestOrigin demand, int messages) implements Change {
        @Override
        public void write(ByteBuf out) {
            demand.write(out);
            Wire.writeNumber(out, messages);
        }
    }

    /** Takes back that count, for messages that the application never saw. */
    record Returned(long[] messages) implements Change {
        @Override
        public void write(ByteBuf out) {
            Ids.write(out, messages);
        }
    }

    /** A unit of work failed: the blamed spend an attempt, and the suspects are from now on tried singly. */
    record Failed(long[] blamed, long[] suspects) implements Change {
        @Override
        public void write(ByteBuf out) {
            Ids.write(out, blamed);
            Ids.write(out, suspects);
        }
    }

    /** A message's group delivers nothing for a while. The delay bounds the wait if the wall clock is set back. */
    record HeldBack(long message, long untilMillis, long delayMillis, boolean parked) implements Change {
        static HeldBack read(ByteBuf in) {
            return new HeldBack(Wire.readNumber(in), Wire.readNumber(in), Wire.readNumber(in), in.readBoolean());
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, untilMillis);
            Wire.writeNumber(out, delayMillis);
            out.writeBoolean(parked);
        }
    }

    /** A message gets fresh attempts, and its group is tried at once. */
    record Resumed(long message) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
        }
    }

    /** A message moves to the end of another queue, under a new id. */
    record DeadLettered(long message, long newId, Address queue, String reason) implements Change {
        static DeadLettered read(ByteBuf in) {
            return new DeadLettered(Wire.readNumber(in), Wire.readNumber(in), Address.read(in), Wire.readString(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, newId);
            queue.write(out);
            Wire.writeString(out, reason);
        }
    }

    record Stopped(Address queue, boolean stopped) implements Change {
        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            out.writeBoolean(stopped);
        }
    }

    /** Names the message that has just stopped a queue. */
    record StoppedBy(Address queue, @Nullable String group, long message) implements Change {
        static StoppedBy read(ByteBuf in) {
            return new StoppedBy(Address.read(in), Wire.readOptional(in, Wire::readString), Wire.readNumber(in));
        }

        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeOptional(out, group, Wire::writeString);
            Wire.writeNumber(out, message);
        }

        /** For people to read. */
        public String describe() {
            return "message " + message + (group == null ? "" : " of group " + Text.quote(group));
        }
    }

    /** A message gets a cause of failure, in place of any that it had. */
    record FailureReported(long message, ReportedFailure failure) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            failure.write(out);
        }
    }

    /** Has the settings of the first feature level, and leaves the others at their defaults. */
    record PolicySet(Address queue, QueuePolicy policy) implements Change {
        /** The record of the lowest level that can hold the policy. */
        public static Change of(Address queue, QueuePolicy policy) {
            boolean needsWhole = policy.sticky()
                    || policy.exclusive()
                    || policy.expiryQueue().isPresent()
                    || !policy.retain().isZero()
                    || !policy.stateExpiry().isZero()
                    || !policy.deduplicationWindow().equals(QueuePolicy.DEFAULT.deduplicationWindow());
            return needsWhole ? new WholePolicySet(queue, policy) : new PolicySet(queue, policy);
        }

        static PolicySet read(ByteBuf in) {
            return new PolicySet(
                    Address.read(in),
                    new QueuePolicy(
                            Wire.readCount(in),
                            Wire.readCount(in),
                            Duration.ofMillis(Wire.readNumber(in)),
                            Duration.ofMillis(Wire.readNumber(in)),
                            Duration.ofMillis(Wire.readNumber(in)),
                            Duration.ofMillis(Wire.readNumber(in)),
                            Wire.readEnum(in, QueuePolicy.Action.values()),
                            Wire.readString(in),
                            in.readBoolean(),
                            false,
                            false,
                            Optional.empty(),
                            QueuePolicy.DEFAULT.deduplicationWindow(),
                            Duration.ZERO,
                            Duration.ZERO));
        }

        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeNumber(out, policy.groupedAttempts());
            Wire.writeNumber(out, policy.ungroupedAttempts());
            Wire.writeNumber(out, policy.firstDelay().toMillis());
            Wire.writeNumber(out, policy.minimumBackoff().toMillis());
            Wire.writeNumber(out, policy.maximumBackoff().toMillis());
            Wire.writeNumber(out, policy.parkedRetry().toMillis());
            Wire.writeEnum(out, policy.whenExhausted());
            Wire.writeString(out, policy.deadLetterQueue());
            out.writeBoolean(policy.discardUndeliverable());
        }
    }

    record WholePolicySet(Address queue, QueuePolicy policy) implements Change {
        static WholePolicySet read(ByteBuf in) {
            PolicySet first = PolicySet.read(in);
            return new WholePolicySet(
                    first.queue(),
                    first.policy()
                            .withSticky(in.readBoolean())
                            .withExclusive(in.readBoolean())
                            .withExpiryQueue(Wire.readOptional(in, Wire::readString))
                            .withDeduplicationWindow(Duration.ofMillis(Wire.readNumber(in)))
                            .withRetain(Duration.ofMillis(Wire.readNumber(in)))
                            .withStateExpiry(Duration.ofMillis(Wire.readNumber(in))));
        }

        @Override
        public void write(ByteBuf out) {
            new PolicySet(queue, policy).write(out);
            out.writeBoolean(policy.sticky()).writeBoolean(policy.exclusive());
            Wire.writeOptional(out, policy.expiryQueue().orElse(null), Wire::writeString);
            Wire.writeNumber(out, policy.deduplicationWindow().toMillis());
            Wire.writeNumber(out, policy.retain().toMillis());
            Wire.writeNumber(out, policy.stateExpiry().toMillis());
        }
    }

    /** Dates what follows: de-duplication ids, uses of state, and history. A replay and a follower so see the same times. */
    record TimePassed(long nowMillis) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, nowMillis);
        }
    }

    /** A delayed message joins the end of its group, under a new id. */
    record Due(long message, long newId) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, newId);
        }
    }

    /** A message has expired, been purged, or has no use now that its dialog has moved on. */
    record Dropped(long message) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
        }
    }

    /** A subscription or a queue goes, with its messages and state. It has an origin if a client asked for just that. */
    record Deleted(Address queue, @Nullable RequestOrigin origin) implements Change {
        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeOptional(out, origin, (buffer, value) -> value.write(buffer));
        }
    }

    /** Nobody will ask any more about a session's requests. */
    record Forgotten(UUID connection, int session) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, connection);
            Wire.writeNumber(out, session);
        }
    }

    /** A topic gets a new queue to fill. With noLocal, it names the publisher that is left out. */
    record Subscribed(
            Address queue,
            Address topic,
            @Nullable String selector,
            @Nullable String ignoredPublisher,
            boolean shared,
            boolean durable)
            implements Change {
        static Subscribed read(ByteBuf in) {
            return new Subscribed(
                    Address.read(in),
                    Address.read(in),
                    Wire.readOptional(in, Wire::readString),
                    Wire.readOptional(in, Wire::readString),
                    in.readBoolean(),
                    true);
        }

        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            topic.write(out);
            Wire.writeOptional(out, selector, Wire::writeString);
            Wire.writeOptional(out, ignoredPublisher, Wire::writeString);
            out.writeBoolean(shared);
        }
    }

    /** Adds or replaces a service, a contract, a message type or a priority rule. */
    record Declared(Declaration declaration) implements Change {
        @Override
        public void write(ByteBuf out) {
            Declarations.write(out, declaration);
        }
    }

    /** Removes the declaration of that kind and name. */
    record Undeclared(Declaration declaration) implements Change {
        @Override
        public void write(ByteBuf out) {
            Declarations.write(out, declaration);
        }
    }
    /** The broker itself, or an operator, has taken a step in a dialog or sent a message. */
    record BrokerStep(Effect effect) implements WithPayloads {
        @Override
        public Change relocated(LongUnaryOperator move) {
            return new BrokerStep(effect.relocated(move));
        }

        @Override
        public void write(ByteBuf out) {
            Effect.CODEC.write(out, effect);
        }
    }

    /** Gives the data the identity by which a transaction manager knows it. */
    record Identified(UUID broker) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeId(out, broker);
        }
    }

    /** An operator has paused a queue, or resumed it. */
    record Paused(Address queue, boolean paused) implements Change {
        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            out.writeBoolean(paused);
        }
    }

    /** An operator has deleted a group's state, or it has expired. */
    record StateDeleted(GroupKey group) implements Change {
        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
        }
    }

    /** An operator has replaced a group's state. */
    record StateSet(GroupKey group, long location) implements WithPayloads {
        @Override
        public Change relocated(LongUnaryOperator move) {
            return new StateSet(group, move.applyAsLong(location));
        }

        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
            Wire.writeNumber(out, location);
        }
    }

    /** A group is in use, though no commit shows that, so the time until its state expires starts again. */
    record StateKept(GroupKey group) implements Change {
        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
        }
    }

    /** From here on, commits add to the queue's history. A record says so, since a follower's configuration may differ. */
    record HistoryBegun(Address queue, long firstNumber) implements Change {
        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeNumber(out, firstNumber);
        }
    }

    /** The queue's history loses so many of its oldest messages, and ends if that leaves none. */
    record HistoryTrimmed(Address queue, int count) implements Change {
        @Override
        public void write(ByteBuf out) {
            queue.write(out);
            Wire.writeNumber(out, count);
        }
    }

    /** A dead letter goes back to the end of the queue that it came from, under a new id, as an ordinary message. */
    record Retried(long message, long newId, Address queue) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, message);
            Wire.writeNumber(out, newId);
            queue.write(out);
        }
    }

    /** No node of a cluster may give out the ids up to this one, though some were of messages that it never saw. */
    record IdsRetired(long lastId) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, lastId);
        }
    }

    /** Changes nothing, and is not replicated: it says how many of a cluster's records come before it. */
    record RecordsCounted(long records) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, records);
        }
    }

    /** From here on, the records and a cluster's log may hold what this {@link io.parley.internal.protocol.FeatureLevel} adds. */
    record LevelRaised(int level) implements Change {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, level);
        }
    }

    /** A damaged message that has no group moves to the one named. It is never written: a restart finds the damage again. */
    record SetAside(long message, String group) implements Change {
        @Override
        public void write(ByteBuf out) {
            throw new UnsupportedOperationException("Setting a message aside has no encoding");
        }
    }
}
