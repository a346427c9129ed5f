package io.parley.internal.protocol.request;

import io.netty.buffer.ByteBuf;
import io.parley.catalog.Declaration;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.MalformedException;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.reply.Delivery;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks of the broker.
 *
 * <p>A session has at most one demand or offer outstanding. A {@link Claim} ends it, by saying how many of the offer's
 * items the application was given: those join the unit of work, and the rest go back as if never offered.
 */
public sealed interface Command extends Encodable
        permits Command.Claim,
                Command.Locate,
                Command.Hello,
                Command.OpenSession,
                Command.OpenConsumer,
                Command.CloseConsumer,
                Command.Send,
                Command.Browse,
                Command.CheckSend,
                Command.CreateTemporary,
                Command.DeleteTemporary,
                Command.Unsubscribe,
                Command.SetClientId,
                Command.Preview,
                Command.Declare,
                Command.Drop,
                Command.GetCatalog,
                Command.FindDialog,
                Command.ListDialogs,
                Command.CheckBegin,
                Command.ConfirmRefusal,
                Command.Acknowledge,
                Command.Ping,
                Command.ReportFailure,
                Command.Manage,
                Command.Route,
                XaCommand,
                DiscardedCommand {

    /** What these count towards the size of a transaction. */
    static long size(List<Action> actions, List<StateWrite> states) {
        return Wire.sizeOf(actions, Action::size) + Wire.sizeOf(states, StateWrite::size);
    }

    /** The sends and dialog steps that it asks the broker to store. */
    default List<Action> actions() {
        return List.of();
    }

    /** The state that it asks the broker to store. */
    default List<StateWrite> states() {
        return List.of();
    }

    /** Whether it gives up the session's work, so that the requests ahead of it need wait no longer for room. */
    default boolean abandonsWork() {
        return false;
    }

    /** Whether the broker remembers that it has carried the command out. The others can safely be repeated. */
    default boolean isRecorded() {
        return false;
    }

    /** Whether the broker does the same by itself when the link is lost. */
    default boolean isDoneByLoss() {
        return false;
    }

    /** A command that ends the session's outstanding demand or offer. */
    sealed interface Claim extends Command permits CloseSession, Fetch, Commit, Rollback, XaCommand.HandOver {
        int taken();

        /** The session's next demand, which stands even if the command itself is refused. */
        default @Nullable Demand demand() {
            return null;
        }
    }

    /**
     * Asks, once and before the greeting, whether this broker leads. A single broker does. It is answered by {@link
     * Event.Done} or {@link Event.Redirect}, and the link then gets its heartbeats more often.
     */
    record Locate() implements Command {
        @Override
        public void write(ByteBuf out) {}
    }

    /**
     * The greeting that opens a connection. The mark and the version lead it in every version of the protocol.
     *
     * @param attempt how many links the connection has tried before this one
     * @param featureLevel the highest that the client understands
     */
    record Hello(
            int version,
            int heartbeatTimeoutMillis,
            UUID connection,
            long attempt,
            @Nullable Credentials credentials,
            @Nullable String clientId,
            int featureLevel)
            implements Command {
        /** It does not rise with the {@link FeatureLevel}. */
        public static final int VERSION = 1;

        private static final int MARK = 0x50524c59;

        /** The greeting of a client of this release. */
        public Hello(
                int version,
                int heartbeatTimeoutMillis,
                UUID connection,
                long attempt,
                @Nullable Credentials credentials,
                @Nullable String clientId) {
            this(version, heartbeatTimeoutMillis, connection, attempt, credentials, clientId, FeatureLevel.NEWEST);
        }

        static Hello read(ByteBuf in) {
            if (in.readInt() != MARK) {
                throw new MalformedException("this is not a Parley client");
            }
            int version = in.readInt();
            if (version != VERSION) {
                throw new MalformedException("the client speaks version " + version
                        + " of the protocol, and this broker speaks version " + VERSION);
            }
            return new Hello(
                    version,
                    Wire.readCount(in),
                    Wire.readId(in),
                    Wire.readNumber(in),
                    Wire.readOptional(in, Credentials::read),
                    Wire.readOptional(in, Wire::readString),
                    FeatureLevel.readIfPresent(in));
        }

        @Override
        public void write(ByteBuf out) {
            out.writeInt(MARK).writeInt(version);
            Wire.writeNumber(out, heartbeatTimeoutMillis);
            Wire.writeId(out, connection);
            Wire.writeNumber(out, attempt);
            Wire.writeOptional(out, credentials, Credentials::write);
            Wire.writeOptional(out, clientId, Wire::writeString);
            Wire.writeNumber(out, featureLevel);
        }
    }

    /**
     * Has no answer.
     *
     * @param acknowledgesAhead whether the session would like to use {@link Acknowledge}
     */
    record OpenSession(boolean transacted, boolean acknowledgesAhead) implements Command {
        public OpenSession(boolean transacted) {
            this(transacted, false);
        }

        /** The first release's client ends it after the first field. */
        static OpenSession read(ByteBuf in) {
            return new OpenSession(in.readBoolean(), in.isReadable() && in.readBoolean());
        }

        @Override
        public void write(ByteBuf out) {
            out.writeBoolean(transacted).writeBoolean(acknowledgesAhead);
        }
    }

    /**
     * Says that the application has finished with the first messages of an offer, which the broker then commits if the
     * link is lost. A new link begins with the session's last one. It ends no offer, and has no answer.
     *
     * @param offer the request that the offer answered
     */
    record Acknowledge(long offer, int messages) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, offer);
            Wire.writeNumber(out, messages);
        }
    }

    /** Rolls back and forgets the session. For the connection's own session, it is the goodbye. */
    record CloseSession(int taken) implements Claim {
        @Override
        public boolean isDoneByLoss() {
            return true;
        }

        @Override
        public boolean abandonsWork() {
            return true;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
        }
    }

    record OpenConsumer(int consumer, ConsumerSource source) implements Command {
        static OpenConsumer read(ByteBuf in) {
            return new OpenConsumer(Wire.readCount(in), ConsumerSource.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, consumer);
            source.write(out);
        }
    }

    /** Closes a browser's cursor, or follows a claim and closes a consumer. */
    record CloseConsumer(int consumer) implements Command {
        @Override
        public boolean isDoneByLoss() {
            return true;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, consumer);
        }
    }

    /**
     * Carries out an action at once, outside the unit of work.
     *
     * @param resent whether it was refused after it had returned to the program, and so counts as finishing work
     */
    record Send(Action action, boolean resent) implements Command {
        public Send(Action action) {
            this(action, false);
        }

        @Override
        public List<Action> actions() {
            return List.of(action);
        }

        @Override
        public boolean isRecorded() {
            return true;
        }

        /** The first release's client ends it after the action. */
        static Send read(ByteBuf in) {
            return new Send(Action.CODEC.read(in), in.isReadable() && in.readBoolean());
        }

        @Override
        public void write(ByteBuf out) {
            Action.CODEC.write(out, action);
            out.writeBoolean(resent);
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
            List<Action> actions,
            List<StateWrite> states,
            @Nullable Demand demand)
            implements Claim {

        @Override
        public boolean isRecorded() {
            return true;
        }

        static Commit read(ByteBuf in) {
            return new Commit(
                    Wire.readCount(in),
                    Wire.readCount(in),
                    Wire.readOptional(in, GroupKey::read),
                    Wire.readRequestList(in, Action.CODEC::read),
                    Wire.readRequestList(in, StateWrite::read),
                    Wire.readOptional(in, Demand::read));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
            Wire.writeNumber(out, keep);
            Wire.writeOptional(out, hold, GroupKey::write);
            Wire.writeList(out, actions, Action.CODEC::write);
            Wire.writeList(out, states, StateWrite::write);
            Wire.writeOptional(out, demand, Demand::write);
        }
    }

    /** A blameless one follows a lost connection, and spends no attempt. */
    record Rollback(int taken, boolean blameless) implements Claim {
        @Override
        public boolean isDoneByLoss() {
            return true;
        }

        @Override
        public boolean abandonsWork() {
            return true;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, taken);
            out.writeBoolean(blameless);
        }
    }

    /**
     * Says why a message of the unit of work has failed. It follows a claim, and has no answer. If the unit of work has
     * just been rolled back, it is about the last message of that.
     *
     * @param laterMessages how many the session has received after that one
     */
    record ReportFailure(int laterMessages, FailureReport report) implements Command {
        static ReportFailure read(ByteBuf in) {
            return new ReportFailure(Wire.readCount(in), FailureReport.read(in));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, laterMessages);
            report.write(out);
        }
    }

    /** Asks for the next {@link Event.Page}. A source opens the cursor; with {@link Delivery#NO_CONSUMER} it is only checked. */
    record Browse(int cursor, @Nullable ConsumerSource source) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, cursor);
            Wire.writeOptional(out, source, (buffer, value) -> value.write(buffer));
        }
    }

    /** Fails if a send there would, so that one which is buffered can still fail at the call. */
    record CheckSend(Address destination) implements Command {
        @Override
        public void write(ByteBuf out) {
            destination.write(out);
        }
    }

    /** The client chooses the name. */
    record CreateTemporary(Address destination) implements Command {
        @Override
        public void write(ByteBuf out) {
            destination.write(out);
        }
    }

    /** Does nothing if it is already gone. */
    record DeleteTemporary(Address destination) implements Command {
        @Override
        public void write(ByteBuf out) {
            destination.write(out);
        }
    }

    /** Deletes a durable subscription of the connection's client id. */
    record Unsubscribe(String name) implements Command {
        @Override
        public boolean isRecorded() {
            return true;
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, name);
        }
    }

    /** Takes an id that no other connection has. */
    record SetClientId(String id) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, id);
        }
    }

    /** Steps that the commit will carry, and that the next offer must already allow for. Has no answer. */
    record Preview(List<Action> steps) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeList(out, steps, Action.CODEC::write);
        }
    }

    /** Without {@code replace}, one of that kind and name that is already there is left alone. */
    record Declare(Declaration declaration, boolean replace) implements Command {
        @Override
        public void write(ByteBuf out) {
            Declarations.write(out, declaration);
            out.writeBoolean(replace);
        }
    }

    /** Removes the declaration of that kind and name, if there is one. */
    record Drop(Declaration declaration) implements Command {
        @Override
        public void write(ByteBuf out) {
            Declarations.write(out, declaration);
        }
    }

    /** Answered by {@link Event.Declared}. */
    record GetCatalog() implements Command {
        @Override
        public void write(ByteBuf out) {}
    }

    /** Answered by {@link Event.Dialogs}, with none unless that side is open. */
    record FindDialog(DialogHandle handle) implements Command {
        @Override
        public void write(ByteBuf out) {
            DialogHandle.write(out, handle);
        }
    }

    /** Answered by {@link Event.Dialogs}. */
    record ListDialogs(GroupKey group) implements Command {
        @Override
        public void write(ByteBuf out) {
            GroupKey.write(out, group);
        }
    }

    /**
     * Fails if the begin would, so that one which is buffered can still fail at the call.
     *
     * @param broker the one that the initiator is to choose, if any
     */
    record CheckBegin(Action.Begin begin, @Nullable String broker) implements Command {
        public CheckBegin(Action.Begin begin) {
            this(begin, null);
        }

        /** The first release's client ends it after the begin. */
        static CheckBegin read(ByteBuf in) {
            return new CheckBegin(
                    Action.Begin.read(in), in.isReadable() ? Wire.readOptional(in, Wire::readString) : null);
        }

        @Override
        public void write(ByteBuf out) {
            begin.write(out);
            Wire.writeOptional(out, broker, Wire::writeString);
        }
    }

    /**
     * Says that the client knows of a send's {@link Fault#SHORTAGE}. Until then the broker refuses the session's later
     * sends too, and keeps its other requests waiting. Has no answer.
     */
    record ConfirmRefusal(long request) implements Command {
        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, request);
        }
    }

    /**
     * Its answer shows that the broker has had all that came before it.
     *
     * @param clockMillis unless it is 0, the ping has no answer, and gives the clock by which the times of the sends that follow were set
     */
    record Ping(long clockMillis) implements Command {
        public Ping() {
            this(0);
        }

        /** The first release's client sends no time. */
        static Ping read(ByteBuf in) {
            return new Ping(in.isReadable() ? Wire.readNumber(in) : 0);
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeNumber(out, clockMillis);
        }
    }

    /** An operator's call, with its arguments as JSON. Answered by {@link Event.Managed}, before the next is made. */
    record Manage(String method, String arguments) implements Command {
        public static final int MOST_BYTES = 1 << 20;

        static Manage read(ByteBuf in) {
            return new Manage(readBounded(in), readBounded(in));
        }

        private static String readBounded(ByteBuf in) {
            return Wire.readText(in, Wire.readLength(in, MOST_BYTES));
        }

        @Override
        public void write(ByteBuf out) {
            Wire.writeString(out, method);
            Wire.writeString(out, arguments);
        }
    }

    /** What another broker says, on the connection's own session. Whatever answers it comes as an {@code Event.Route}. */
    record Route(RouteFrame frame) implements Command {
        @Override
        public List<Action> actions() {
            return frame instanceof RouteFrame.Batch batch ? batch.actions() : List.of();
        }

        @Override
        public void write(ByteBuf out) {
            RouteFrame.CODEC.write(out, frame);
        }
    }
}
