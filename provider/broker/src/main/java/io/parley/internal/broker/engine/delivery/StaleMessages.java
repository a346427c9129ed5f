package io.parley.internal.broker.engine.delivery;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.DeadLetterProperties;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.state.DialogPart;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.protocol.Address;

/** Takes away the messages that have expired, or whose dialog has gone on without them. */
public final class StaleMessages {
    private StaleMessages() {}

    /** Takes away a waiting message that {@linkplain StoredMessage#isStale is stale}, unless another broker may have it. */
    public static void discard(Store store, StoredMessage message) {
        if (message.queue().deleted()) {
            store.backlog.free(message);
        } else if (message.extras().part() != null) {
            dispose(store, message);
        } else if (!store.remotes.mayHaveArrived(message)) {
            expire(store, message);
        }
    }

    /** An expiry queue drops its own expired messages, or they would go round. */
    private static void expire(Store store, StoredMessage message) {
        StoredQueue queue = message.queue();
        queue.countExpiry();
        Address origin = message.origin();
        Address target =
                store.backlog.policyOf(origin).expiryQueue().map(Address::queue).orElse(origin);
        if (target.equals(origin)) {
            drop(store, message);
        } else {
            store.record(
                    new Change.DeadLettered(message.id, store.backlog.newId(), target, "expired"),
                    Store.Durability.WRITTEN.when(message.durable));
        }
    }

    private static void dispose(Store store, StoredMessage orphan) {
        DialogPart part = orphan.part();
        QueuePolicy policy = orphan.queue().policy();
        if (policy.discardUndeliverable()
                || part.kind == DialogMessageKind.END
                || part.kind == DialogMessageKind.TIMER) {
            drop(store, orphan);
        } else {
            String reason = !part.late()
                    ? DeadLetterProperties.SIDE_HAD_ENDED
                    : part.side.dialog.isBrokenOff()
                            ? "its dialog had been broken off"
                            : "its dialog's lifetime had run out";
            Address target = Address.queue(policy.deadLetterQueue());
            store.record(
                    new Change.DeadLettered(orphan.id, store.backlog.newId(), target, reason),
                    Store.Durability.WRITTEN);
        }
    }

    private static void drop(Store store, StoredMessage message) {
        store.record(new Change.Dropped(message.id), Store.Durability.WRITTEN.when(message.durable));
    }
}
