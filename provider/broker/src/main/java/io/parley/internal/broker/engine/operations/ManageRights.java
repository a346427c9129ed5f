package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.ManagementException;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.protocol.Address;
import io.parley.protocol.Text;
import java.util.stream.Stream;

/** What an operator may manage. A subscription goes by its topic, and what is temporary by the broker as a whole. */
public final class ManageRights {
    private final Store store;

    ManageRights(Store store) {
        this.store = store;
    }

    /** Throws unless the user has the manage right on that name. */
    public static void check(Rights rights, String name) {
        checkGuard(rights, Address.queue(name));
    }

    /** Throws unless the user may manage the queue, which need not exist. */
    public void check(Rights rights, Address queue) {
        checkGuard(rights, guardOf(queue));
    }

    boolean allows(Rights rights, Address queue) {
        return rights.allows(Rights.Right.MANAGE, guardOf(queue));
    }

    Stream<ScheduledQueue> queues(Rights rights) {
        return store.backlog.queues().stream().map(ScheduledQueue::of).filter(queue -> allows(rights, queue.address));
    }

    ScheduledQueue existing(Address address) {
        StoredQueue queue = store.backlog.findQueue(address);
        if (queue == null) {
            throw new ManagementException(
                    ManagementException.Kind.NOT_FOUND, "There is no queue " + Text.quote(QueueNames.of(address)));
        }
        return ScheduledQueue.of(queue);
    }

    /** Whether a queue that is to be given something outlasts a restart. An ordinary one need not exist yet. */
    boolean isDurable(Address queue) {
        if (queue.kind() == Address.Kind.TRANSMISSION) {
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT,
                    "A transmission queue has only what routes put in it, and no policy or state");
        }
        return queue.kind() == Address.Kind.QUEUE || existing(queue).stored.durable;
    }

    private static void checkGuard(Rights rights, Address guard) {
        if (!rights.allows(Rights.Right.MANAGE, guard)) {
            throw new ManagementException(
                    ManagementException.Kind.DENIED,
                    "User " + Text.quote(rights.user().orElse("")) + " does not have the manage right on " + guard);
        }
    }

    /** The name that the manage right is needed on. */
    private Address guardOf(Address queue) {
        Subscription subscription = store.topics.find(queue);
        Address destination = subscription == null ? queue : subscription.terms.topic();
        return destination.kind() == Address.Kind.QUEUE || destination.kind() == Address.Kind.TOPIC
                ? destination
                : Address.queue(Rights.WHOLE_BROKER);
    }
}
