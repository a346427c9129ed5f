package io.parley.internal.broker.engine.dialogs;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.QueuePolicy;
import io.parley.catalog.Contract;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Route;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.contract.TypedBody;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.protocol.Text;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a session may take a step in a dialog, and what the step's effect is. */
public final class DialogSteps {
    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final DestinationAccess destinations;
    private final SelfEndedSides selfEnded;
    private final Placement placement;

    public DialogSteps(
            Scheduler scheduler, DestinationAccess destinations, SelfEndedSides selfEnded, Placement placement) {
        this.placement = placement;
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.destinations = destinations;
        this.selfEnded = selfEnded;
    }

    public static Refusal ended(DialogHandle handle) {
        return new Refusal(Fault.INVALID_DESTINATION, "This side of " + handle + " has ended, or never began");
    }

    /** A side is used with the right to receive from its queue. */
    @Nullable
    public DialogSide find(Client client, DialogHandle handle) {
        DialogSide side = store.dialogs.find(handle);
        if (side != null) {
            destinations.checkReceive(client, side.queue().address);
        }
        return side;
    }

    /** Also checks the broker that the initiator is to choose, unless that is null. */
    public void checkBegin(Client client, Action.Begin begin, @Nullable String broker) {
        LimitChecks.check(begin.group());
        Catalog catalog = store.settings.catalog();
        List<String> brokers = placement.brokersOf(begin.farService());
        // Another broker decides for itself whether it accepts the dialog.
        String reason = brokers == null || brokers.contains(Route.LOCAL)
                ? catalog.whyNotAccept(begin.farService(), begin.contract())
                : null;
        reason = reason != null ? reason : catalog.whyNotUse(begin.service(), begin.contract());
        if (reason != null) {
            throw new Refusal(Fault.INVALID_DESTINATION, reason);
        }
        Address own =
                Address.queue(requireNonNull(catalog.service(begin.service())).queue());
        if (!own.equals(begin.group().queue())) {
            throw new Refusal(
                    Fault.INVALID_DESTINATION,
                    "The service " + Text.quote(begin.service()) + " has moved to the queue " + own);
        }
        destinations.checkReceive(client, own);
        destinations.checkSendRight(client, queueOf(catalog, begin.farService()));
        placement.checkLivesHere(begin.group());
        if (broker != null) {
            checkBroker(begin.farService(), broker);
        }
    }

    /** For a service that is not declared here. */
    public static void checkServiceName(String name) {
        try {
            Service unused = Service.named(name);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Fault.INVALID_DESTINATION, String.valueOf(e.getMessage()));
        }
    }

    /** The last effect of a step that follows those in the builder, or null. It adds any earlier effect itself. */
    @Nullable
    public Effect decide(Session session, Action.OnDialog step, TransactionBuilder builder) {
        DialogHandle handle = step.handle();
        if (step instanceof Action.Begin begin) {
            builder.effects.add(begin(session, begin, builder));
            String remote = placement.remoteForDialog(begin.farService(), null);
            return remote == null ? null : new Effect.TargetBrokerChosen(handle, remote);
        }
        DialogSide side = find(session.client, handle);
        DialogInfo begun = builder.begun.get(handle);
        if ((side == null && begun == null) || builder.ended.contains(handle)) {
            return afterEnd(session, step, builder);
        }
        boolean needsLock = session.transacted || step instanceof Action.Move;
        if (needsLock && side != null && UnsettledWork.holderOf(side) != session.work) {
            throw new Refusal(Fault.ILLEGAL_STATE, "This session does not hold the group of " + handle);
        }

        if (step instanceof Action.SendMessage send) {
            String contract =
                    side != null ? side.dialog.contract : requireNonNull(begun).contract();
            checkContract(
                    store.settings.catalog(), send, session.mayHaveUsedOldCatalog() ? Contract.DEFAULT : contract);
            return new Effect.Sent(handle, builder.newId(), put(send));
        } else if (step instanceof Action.End end) {
            builder.ended.add(handle);
            byte[] content = store.settings.featureLevel() < FeatureLevel.SAGAS ? null : end.content();
            return new Effect.Ended(
                    handle,
                    end.error(),
                    false,
                    builder.newId(),
                    timers.wallMillis(),
                    content == null ? Location.NONE : store.payloads.put(content));
        } else if (step instanceof Action.SetTimer timer) {
            return new Effect.TimerSet(
                    handle, timer.delayMillis() < 0 ? 0 : timers.wallMillisAfter(timer.delayMillis()));
        } else if (step instanceof Action.SetTimerContent timer) {
            return store.settings.featureLevel() < FeatureLevel.SAGAS
                    ? null
                    : new Effect.TimerContentSet(handle, store.payloads.put(timer.content()));
        } else if (step instanceof Action.ChooseTargetGroup choice) {
            store.settings.checkLevel(FeatureLevel.SAGAS, "Choosing the group of a dialog's target");
            builder.effects.add(new Effect.TargetGroupChosen(handle, choice.group()));
            return chooseHome(handle, farServiceOf(side, begun), choice.group());
        } else if (step instanceof Action.ChooseTargetBroker choice) {
            store.settings.checkLevel(FeatureLevel.ROUTES, "Choosing the broker of a dialog's target");
            checkBroker(farServiceOf(side, begun), choice.broker());
            return new Effect.TargetBrokerChosen(handle, Placement.remoteOrNull(choice.broker()));
        }
        Address queue = side != null
                ? side.queue().address
                : requireNonNull(begun).group().queue();
        String group = ((Action.Move) step).group();
        session.work.heldGroup(scheduler, new GroupKey(queue, group));
        builder.begun.computeIfPresent(handle, (unused, info) -> info.with(new GroupKey(queue, group), info.state()));
        return new Effect.Moved(handle, group);
    }

    private Effect begin(Session session, Action.Begin begin, TransactionBuilder builder) {
        DialogHandle handle = begin.handle();
        checkBegin(session.client, begin, null);
        DialogInfo info = new DialogInfo(
                handle, begin.contract(), begin.service(), begin.farService(), begin.group(), DialogInfo.State.STARTED);
        if (!handle.initiator() || store.dialogs.exists(handle.dialog()) || builder.begun.put(handle, info) != null) {
            throw new Refusal(Fault.ILLEGAL_STATE, handle + " has already begun");
        }
        if (session.transacted) {
            lockIfNew(session, begin);
            session.work.heldGroup(scheduler, begin.group());
        }
        long expiry = begin.lifetimeMillis() <= 0 ? 0 : timers.wallMillisAfter(begin.lifetimeMillis());
        return new Effect.Begun(handle, begin.service(), begin.farService(), begin.contract(), begin.group(), expiry);
    }

    /** A dialog that names its target's group goes to that group's home. */
    private @Nullable Effect chooseHome(DialogHandle handle, String service, String group) {
        if (placement.brokersOf(service) != null) {
            return new Effect.TargetBrokerChosen(handle, placement.remoteForDialog(service, group));
        }
        placement.checkLivesHere(new GroupKey(queueOf(store.settings.catalog(), service), group));
        return null;
    }

    private void checkBroker(String service, String broker) {
        List<String> brokers = Objects.requireNonNullElse(placement.brokersOf(service), List.of(Route.LOCAL));
        if (!brokers.contains(broker)) {
            throw new Refusal(
                    Fault.INVALID_DESTINATION,
                    "The service " + Text.quote(service) + " is routed to " + String.join(", ", brokers)
                            + ", and not to " + Text.quote(broker));
        }
    }

    /** For a service that only other brokers have, its name stands for its queue. */
    public static Address queueOf(Catalog catalog, String service) {
        Service declared = catalog.service(service);
        if (declared == null) {
            checkServiceName(service);
        }
        return Address.queue(declared == null ? service : declared.queue());
    }

    private static String farServiceOf(@Nullable DialogSide side, @Nullable DialogInfo begun) {
        return side != null ? side.far().service.name() : requireNonNull(begun).farService();
    }

    /** Nobody else can know the group that is named after a new dialog, so its client did not ask for the lock. */
    void lockIfNew(Session session, Action.Begin begin) {
        if (begin.group().id().equals(begin.handle().toString())) {
            ScheduledGroup group = destinations
                    .queueToRead(session.client, begin.group().queue())
                    .group(begin.group().id());
            if (group.holder() == null) {
                session.work.noteStart(timers.nowNanos());
                session.work.lock(group);
            }
        }
    }

    private @Nullable Effect afterEnd(Session session, Action.OnDialog step, TransactionBuilder builder) {
        if (step instanceof Action.SendMessage send) {
            GroupKey group = selfEnded.farGroupOf(step.handle());
            if (group == null) {
                throw ended(step.handle());
            }
            QueuePolicy policy = store.backlog.queue(group.queue()).policy();
            return policy.discardUndeliverable()
                    ? null
                    : new Effect.Undeliverable(
                            group, Address.queue(policy.deadLetterQueue()), builder.newId(), put(send));
        }
        // Ending twice is harmless, and so is a step that was in order when a transaction took it.
        if (step instanceof Action.End || session.transacted) {
            return null;
        }
        throw ended(step.handle());
    }

    /** Its body has been validated already, on another thread. */
    public static void checkContract(Catalog catalog, Action.SendMessage send, String contract) {
        String reason = catalog.whyNotSend(
                contract,
                send.handle().initiator(),
                TypedBody.of(send.content()).type());
        if (reason != null) {
            throw new Refusal(Fault.ILLEGAL_STATE, reason);
        }
    }

    private long put(Action.SendMessage send) {
        return store.payloads.put(send.content());
    }
}
