package io.parley.internal.broker.engine.session;

import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.reply.BrokerLimits;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.StateWrite;
import io.parley.protocol.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses what is past a stated limit. Parley's own client refuses most of it sooner, but any client can connect. */
public final class LimitChecks {

    private static final int FEWEST_QUEUES = 256;

    private LimitChecks() {}

    /** Refuses a queue or a subscription that a consumer needs before it can start. A few are always allowed. */
    public static void checkRoomForQueue(Store store, long bytes, String what) {
        if (store.backlog.queues().size() >= FEWEST_QUEUES && !store.memory.hasRoomToStore(bytes, true, 0)) {
            throw store.memory.refusal(what, Fault.SHORTAGE);
        }
    }

    /** Checks what a send, a commit or a hand-over carries, before any of it is stored. */
    public static void check(
            Session session, List<Action> actions, List<StateWrite> writes, TransactionBuilder builder) {
        BrokerLimits limits = session.client.peer.limits();
        for (Action action : actions) {
            check(action, limits);
        }
        for (StateWrite write : writes) {
            refuse(limits.whyNotState(write.value()));
        }
        // One send outside a transaction answers only to the limit of a message.
        if (session.transacted || actions.size() > 1 || !writes.isEmpty()) {
            builder.carriedBytes += Command.size(actions, writes);
            refuse(limits.whyNotTransaction(builder.carriedBytes));
        }
    }

    /** The other wants name only what the session already has. */
    public static void check(DemandTarget want) {
        if (want instanceof DemandTarget.NextGroup next) {
            check(next.queue());
        } else if (want instanceof DemandTarget.NamedGroup named) {
            check(named.group());
        }
    }

    public static void checkName(String what, @Nullable String name) {
        if (name != null && name.length() > Limits.NAME_CHARACTERS) {
            refuse("The " + what + " " + Text.quote(name) + " is over the limit of " + Limits.NAME_CHARACTERS
                    + " characters");
        }
    }

    public static void checkConnections(Client client, int others) {
        int limit = client.peer.limits().connections();
        if (others >= limit) {
            refuse("The broker is at its limit of " + limit + " connections");
        }
    }

    /** Opening a session has no answer that could carry a refusal, so this ends the connection. */
    public static void checkSessions(Client client) {
        // The connection's own session is among them.
        if (client.sessions.size() > Limits.SESSIONS) {
            throw new Refusal(Fault.PROTOCOL, Limits.TOO_MANY_SESSIONS);
        }
    }

    public static void check(Action action, BrokerLimits limits) {
        if (action instanceof OutgoingMessage send) {
            refuse(limits.whyNotMessage(send.content()));
            check(send.destination());
            checkName("group id", send.group());
            checkName("de-duplication id", send.deduplicationId());
        } else if (action instanceof Action.SendMessage send) {
            refuse(limits.whyNotMessage(send.content()));
        } else if (action instanceof Action.Begin begin) {
            check(begin.group());
        } else if (action instanceof Action.SetGroupTimer timer) {
            check(timer.group());
            checkName("timer's type", timer.type());
            refuse(timer.content() == null ? null : limits.whyNotMessage(timer.content()));
        } else if (action instanceof Action.End end && end.content() != null) {
            refuse(limits.whyNotMessage(end.content()));
        } else if (action instanceof Action.SetTimerContent timer) {
            refuse(limits.whyNotMessage(timer.content()));
        } else if (action instanceof Action.ChooseTargetGroup choice) {
            checkName("group id", choice.group());
        } else if (action instanceof Action.ChooseTargetBroker choice) {
            checkName("broker's name", choice.broker());
        } else if (action instanceof Action.Move move) {
            checkName("group id", move.group());
        }
    }

    public static void check(ConsumerSource source) {
        check(source.address());
        checkName("subscription name", source.name());
    }

    public static void check(GroupKey group) {
        check(group.queue());
        checkName("group id", group.id());
    }

    static void check(Address address) {
        checkName("destination name", address.name());
    }

    private static void refuse(@Nullable String reason) {
        if (reason != null) {
            throw new Refusal(Fault.LIMIT, reason);
        }
    }
}
