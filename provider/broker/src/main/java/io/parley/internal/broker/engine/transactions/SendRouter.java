package io.parley.internal.broker.engine.transactions;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.dialogs.DialogSteps;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.NewState;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.state.Payloads;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.Packet;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.StateWrite;
import java.util.ArrayList;
import java.util.List;

/** Turns a commit's actions into its effects. A send's content is stored once for all the queues that it reaches. */
public final class SendRouter {
    private final Scheduler scheduler;
    private final Store store;
    private final DestinationAccess destinations;
    private final DialogSteps steps;
    private final Deduplication deduplication;
    private final Placement placement;

    /** A queue that a message reaches. It need not exist yet. */
    private record Target(Address address, boolean durable) {}

    public SendRouter(
            Scheduler scheduler,
            DestinationAccess destinations,
            DialogSteps steps,
            Deduplication deduplication,
            Placement placement) {
        this.placement = placement;
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.steps = steps;
        this.deduplication = deduplication;
        this.destinations = destinations;
    }

    /** After a refusal the builder is of no use, and nothing is left behind but payloads that no record names. */
    void route(Session session, List<Action> actions, List<StateWrite> writes, TransactionBuilder builder) {
        LimitChecks.check(session, actions, writes, builder);
        for (Action action : actions) {
            int before = builder.effects.size();
            if (action instanceof OutgoingMessage send) {
                route(session, ClientClocks.correct(send, session.client), builder);
            } else if (action instanceof Action.SetGroupTimer timer) {
                setTimer(session, timer, builder);
            } else if (action instanceof Action.OnDialog step) {
                builder.grow(step instanceof Action.SendMessage ? Packet.ITEM_BYTES : step.size());
                Effect effect = steps.decide(session, step, builder);
                if (effect != null) {
                    builder.effects.add(effect);
                }
            }
            // Even if no copy outlives the broker, its sender must not be told after a restart to send it again.
            builder.durable |= action.persistent() && builder.effects.size() > before;
        }
        for (StateWrite write : writes) {
            StoredQueue queue = session.work.heldGroup(scheduler, write.group()).stored.queue;
            byte[] value = write.value();
            builder.grow(write.group().size() + Long.BYTES);
            long location = value == null ? Location.NONE : store.payloads.put(value);
            if (!queue.deleted()) {
                builder.states.put(write.group(), new NewState(write.group(), location, queue.durable));
                builder.durable |= queue.durable;
            }
        }
    }

    private void setTimer(Session session, Action.SetGroupTimer set, TransactionBuilder builder) {
        store.settings.checkLevel(FeatureLevel.SAGAS, "A group's timer");
        StoredGroup group = session.work.heldGroup(scheduler, set.group()).stored;
        byte[] content = set.content();
        builder.grow(Packet.ITEM_BYTES + set.group().size() + Wire.mostBytes(set.type()));
        if (!group.queue.deleted()) {
            builder.effects.add(new Effect.GroupTimerSet(
                    group.queue.address,
                    new GroupTimer(group.key().id(), set.type()),
                    builder.newId(),
                    scheduler.timers.wallMillisAfter(set.delayMillis()),
                    content == null ? Location.NONE : store.payloads.put(content)));
        }
    }

    /** Adds a send that another broker has forwarded, and that so stays here whatever the routes say. */
    public void routeForwarded(Session session, OutgoingMessage send, TransactionBuilder builder) {
        Address destination = destinations.resolveForSend(session.client, send.destination());
        addCopies(session, destination, ClientClocks.correct(send, session.client), builder);
    }

    private void route(Session session, OutgoingMessage send, TransactionBuilder builder) {
        Address destination = destinations.resolveForSend(session.client, send.destination());
        String remote = placement.remoteFor(destination, send.group(), send.deduplicationId());
        if (remote == null) {
            addCopies(session, destination, send, builder);
            return;
        }
        builder.grow(Wire.mostBytes(remote) + send.size() - send.content().length);
        // A transmission queue is durable throughout, since both brokers count on its ids.
        builder.durable = true;
        Envelope.ToQueue envelope = new Envelope.ToQueue(
                destination, send.group(), send.persistent(), send.dueMillis(), send.deduplicationId());
        builder.effects.add(new Effect.Routed(
                builder.newId(),
                remote,
                envelope,
                send.priority(),
                send.expirationMillis(),
                store.payloads.put(send.content())));
    }

    private void addCopies(Session session, Address destination, OutgoingMessage send, TransactionBuilder builder) {
        Client sender = session.client;
        List<Target> targets = findTargets(sender, destination, send);
        String id = send.deduplicationId();
        if (id != null) {
            deduplication.addEffect(destination, id, targets.size(), builder);
        }
        boolean durable = false;
        for (Target queue : targets) {
            durable |= send.persistent() && queue.durable;
            builder.grow(Packet.ITEM_BYTES + Wire.mostBytes(queue.address.name()) + Wire.mostBytes(send.group()));
        }
        long wanted = builder.memoryBytes + (long) send.content().length * targets.size();
        // A branch may wait for long, and any number of them at once.
        boolean inMemory =
                targets.isEmpty() || (!durable && session.branch == null && store.payloads.hasRoomFor(wanted));
        builder.memoryBytes = inMemory ? wanted : builder.memoryBytes;
        long location = inMemory ? 0 : store.payloads.put(send.content());
        for (Target queue : targets) {
            builder.effects.add(new NewMessage(
                    builder.newId(),
                    queue.address,
                    send.group(),
                    send.priority(),
                    send.expirationMillis(),
                    send.dueMillis(),
                    location,
                    durable && queue.durable,
                    inMemory ? send.content() : null));
        }
    }

    /** A temporary destination that has gone gets nothing: its reader's leaving must not fail the sender for ever. */
    private List<Target> findTargets(Client sender, Address address, OutgoingMessage send) {
        if (!address.isTopic()) {
            boolean missing = address.isTemporary() && store.backlog.findQueue(address) == null;
            return missing ? List.of() : List.of(new Target(address, !address.isTemporary()));
        }
        List<Target> targets = new ArrayList<>();
        Headers headers = null;
        for (Subscription subscription : store.topics.subscribers(address)) {
            Change.Subscribed terms = subscription.terms;
            if (subscription.selector != null && headers == null) {
                headers = Payloads.headersOf(send.content());
            }
            boolean local = terms.ignoredPublisher() != null
                    && terms.ignoredPublisher().equals(sender.nameFor(terms.durable()));
            if (!local && (subscription.selector == null || subscription.selector.matches(requireNonNull(headers)))) {
                targets.add(new Target(terms.queue(), terms.durable()));
            }
        }
        return targets;
    }
}
