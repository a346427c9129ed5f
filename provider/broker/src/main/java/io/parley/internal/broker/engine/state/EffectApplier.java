package io.parley.internal.broker.engine.state;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.DeadLetterProperties;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.NewState;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.contract.Catalog;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies what a transaction does: its acknowledgements, sends, dialog steps and state. */
final class EffectApplier {
    private final Backlog backlog;
    private final Dialogs dialogs;
    private final KnownIds knownIds;
    private final Histories histories;
    private final RemoteBrokers remotes;

    EffectApplier(Backlog backlog, Dialogs dialogs, KnownIds knownIds, Histories histories, RemoteBrokers remotes) {
        this.remotes = remotes;
        this.histories = histories;
        this.backlog = backlog;
        this.dialogs = dialogs;
        this.knownIds = knownIds;
    }

    void apply(TransactionChanges changes, long baseId) {
        Histories.Commit retention = histories.beginCommit(changes);
        for (long id : changes.acknowledged()) {
            StoredMessage message = backlog.remove(id);
            if (message != null) {
                message.group.queue.acknowledged++;
                backlog.noteUse(message.group, backlog.nowMillis);
            }
        }
        // Duplicates are found only now, since two prepared branches can have the same id.
        long lastDuplicate = 0;
        for (Effect effect : changes.effects()) {
            if (effect instanceof Effect.Deduplicated send) {
                lastDuplicate = knownIds.addIfNew(send) ? 0 : send.lastId();
            } else if (effect instanceof NewMessage message && message.id() <= lastDuplicate) {
                countDuplicate(message);
            } else {
                if (retention != null) {
                    retention.addIfSent(effect);
                }
                apply(effect, baseId);
            }
        }
        for (NewState state : changes.states()) {
            setState(state.group(), state.location());
        }
    }

    void setState(GroupKey group, long location) {
        StoredQueue queue = backlog.target(group.queue());
        if (queue != null) {
            backlog.setState(queue.group(group.id()), location);
        }
    }

    void apply(Effect effect, long baseId) {
        if (effect instanceof NewMessage message) {
            StoredQueue queue = backlog.target(message.queue());
            if (queue != null) {
                StoredGroup group = queue.groupFor(message.group(), message.priority());
                StoredMessage.Extras extras =
                        StoredMessage.Extras.of(message.expirationMillis(), message.dueMillis(), message.content());
                backlog.add(new StoredMessage(
                        baseId + message.id(),
                        group,
                        message.priority(),
                        message.location(),
                        message.durable(),
                        extras));
            }
        } else if (effect instanceof Effect.Routed send) {
            remotes.transmit(
                    send.remote(),
                    send.envelope(),
                    baseId + send.id(),
                    send.priority(),
                    send.expirationMillis(),
                    send.location());
        } else if (effect instanceof Effect.Sent sent && dialogs.find(sent.handle()) == null) {
            // The sender's side was ended from outside while its XA branch was prepared.
            apply(undeliverable(sent.handle(), sent.id(), sent.location()), baseId);
        } else if (effect instanceof Effect.Arrived arrived
                && arrived.envelope().hasMessage()
                && arrived.envelope().opening() == null
                && !dialogs.exists(arrived.handle().dialog())) {
            // A salvage has lost the dialog.
            apply(undeliverable(arrived.handle(), arrived.id(), arrived.location()), baseId);
        } else if (effect instanceof Effect.OnDialog step) {
            dialogs.apply(step, baseId);
        } else if (effect instanceof Effect.GroupTimerSet set) {
            setTimer(set, baseId);
        } else if (effect instanceof Effect.Undeliverable reply) {
            Map<String, @Nullable Object> properties =
                    DeadLetterProperties.of(reply.group().queue(), DeadLetterProperties.SIDE_HAD_ENDED);
            properties.put("JMSXGroupID", reply.group().id());
            StoredGroup group =
                    backlog.queue(reply.deadLetterQueue()).group(reply.group().id());
            backlog.add(new StoredMessage(
                    baseId + reply.id(),
                    group,
                    Catalog.DEFAULT_PRIORITY,
                    reply.location(),
                    true,
                    new StoredMessage.Extras(0, 0, backlog.share(properties), null, null)));
        } else {
            throw new IllegalStateException("Nothing applies " + effect);
        }
    }

    private static Effect undeliverable(DialogHandle side, long id, long location) {
        GroupKey lost = new GroupKey(Address.queue(side.toString()), side.toString());
        return new Effect.Undeliverable(lost, Address.queue(QueuePolicy.DEFAULT.deadLetterQueue()), id, location);
    }

    private void setTimer(Effect.GroupTimerSet set, long baseId) {
        StoredQueue queue = backlog.target(set.queue());
        if (queue == null) {
            return;
        }
        StoredMessage earlier = queue.timers.get(set.timer());
        if (earlier != null) {
            backlog.remove(earlier.id);
        }
        if (set.location() != Location.NONE) {
            backlog.add(new StoredMessage(
                    baseId + set.id(),
                    queue.groupFor(null, Catalog.DEFAULT_PRIORITY),
                    Catalog.DEFAULT_PRIORITY,
                    set.location(),
                    queue.durable,
                    StoredMessage.Extras.of(set.timer(), set.dueMillis())));
        }
    }

    private void countDuplicate(NewMessage message) {
        StoredQueue queue = backlog.findQueue(message.queue());
        if (queue != null) {
            queue.duplicates++;
        }
    }
}
