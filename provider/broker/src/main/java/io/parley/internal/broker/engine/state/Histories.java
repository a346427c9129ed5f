package io.parley.internal.broker.engine.state;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.RetainedMessage;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.broker.journal.JournalException;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The queues' histories, and what each record does to them. */
public final class Histories {
    private final Backlog backlog;
    private final Dialogs dialogs;
    private int begun;
    private long messages;

    Histories(Backlog backlog, Dialogs dialogs) {
        this.backlog = backlog;
        this.dialogs = dialogs;
    }

    /** How many messages all of them have. */
    public long messages() {
        return messages;
    }

    /** Stops a start that has no configuration, if the default policy would delete a history. */
    public void checkNoneNeedsConfiguration() {
        for (StoredQueue queue : backlog.queues()) {
            if (queue.history != null && !queue.history.isEmpty() && !queue.policyStored) {
                throw new JournalException(
                        "The data has a history of " + Text.quote(QueueNames.of(queue.address))
                                + ", which a broker without a configuration file would delete. Name the file that sets retain,"
                                + " with --config or the URL's option config. To delete the history, name a file without retain");
            }
        }
    }

    /** The same content is now at another location. */
    public void relocate(QueueHistory history, long number, long location) {
        RetainedMessage message = history.get(number);
        backlog.payloads.replace(message.location(), location);
        history.set(number, message.at(location));
    }

    /** Frees one message of a queue that has been deleted. */
    public void free(StoredQueue queue) {
        Backlog.checkDeleted(queue);
        trim(queue, 1);
    }

    void begin(Change.HistoryBegun change) {
        StoredQueue queue = backlog.target(change.queue());
        if (queue != null && queue.history == null) {
            queue.history = new QueueHistory(change.firstNumber());
            begun++;
            backlog.listener.onHistoryChanged(queue);
        }
    }

    void trim(@Nullable StoredQueue queue, int count) {
        QueueHistory history = queue == null ? null : queue.history;
        if (queue == null || history == null) {
            return;
        }
        for (int left = count; left > 0 && !history.isEmpty(); left--) {
            if (backlog.checkpoint != null) {
                backlog.checkpoint.beforeTrimming(queue);
            }
            count(history.removeFirst(), -1);
        }
        if (history.isEmpty()) {
            queue.history = null;
            begun--;
            backlog.listener.onHistoryChanged(queue);
        }
    }

    void add(StoredQueue queue, RetainedMessage message) {
        if (queue.history != null) {
            queue.history.add(message);
            count(message, 1);
        }
    }

    /** Adds the messages that the commit acknowledges, before it does. Returns null if no queue has a history. */
    @Nullable
    Commit beginCommit(TransactionChanges changes) {
        return begun == 0 ? null : new Commit(changes);
    }

    private void count(RetainedMessage message, int sign) {
        messages += sign;
        backlog.memory.addIndex(sign * HeapEstimates.of(message));
        backlog.payloads.count(message.location(), sign);
    }

    /** Adds what one commit sends to the histories of the groups that sent it. It looks only at what a restart would find too. */
    final class Commit {
        /** The groups that it has received from or changed, by id, where their queues have a history. */
        private final Map<@Nullable String, StoredQueue> groups = new HashMap<>(2);

        private long lastLocation = Location.NONE;

        private Commit(TransactionChanges changes) {
            for (long id : changes.acknowledged()) {
                StoredMessage message = backlog.findMessage(id);
                if (message != null && message.isRetained()) {
                    addReceived(message);
                }
            }
            changes.states()
                    .forEach(state ->
                            noteGroup(state.group().queue(), state.group().id()));
            for (Effect effect : changes.effects()) {
                if (effect instanceof Effect.GroupTimerSet set) {
                    noteGroup(set.queue(), set.timer().group());
                }
            }
        }

        /** Called before the effect is applied. */
        void addIfSent(Effect effect) {
            if (effect instanceof NewMessage message) {
                // The copies of a message in a topic's subscriptions follow each other, and share a location.
                if (message.durable() && message.location() != lastLocation) {
                    lastLocation = message.location();
                    addSent(message.group(), message.location());
                }
            } else if (effect instanceof Effect.Routed send) {
                addSent(send.envelope().group(), send.location());
            } else if (effect instanceof Effect.Sent sent) {
                addSent(sent.handle(), sent.location(), DialogMessageKind.APPLICATION, null);
            } else if (effect instanceof Effect.Ended ended) {
                addSent(
                        ended.handle(),
                        Location.NONE,
                        ended.error() == null ? DialogMessageKind.END : DialogMessageKind.ERROR,
                        ended.error());
            }
        }

        private void addReceived(StoredMessage message) {
            DialogSide side = message.side();
            groups.putIfAbsent(message.groupId(), message.queue());
            retain(
                    message.queue(),
                    message.groupId(),
                    message.location,
                    Math.max(1, message.deliveries()),
                    side == null
                            ? null
                            : new RetainedMessage.OnDialog(
                                    side.far().service.name(), message.part().kind, message.part().error));
        }

        private void addSent(@Nullable String group, long location) {
            String sender = groups.size() == 1 ? groups.keySet().iterator().next() : group;
            retain(groups.get(sender), sender, location, 0, null);
        }

        private void addSent(DialogHandle handle, long location, DialogMessageKind kind, @Nullable DialogError error) {
            DialogSide side = dialogs.find(handle);
            if (side != null && side.queue().history != null) {
                retain(
                        side.queue(),
                        side.groupId(),
                        location,
                        0,
                        new RetainedMessage.OnDialog(side.far().service.name(), kind, error));
            }
        }

        private void noteGroup(Address address, String id) {
            StoredQueue queue = backlog.findQueue(address);
            if (queue != null && queue.history != null) {
                groups.putIfAbsent(id, queue);
            }
        }

        private void retain(
                @Nullable StoredQueue queue,
                @Nullable String group,
                long location,
                int deliveries,
                RetainedMessage.@Nullable OnDialog dialog) {
            if (queue != null) {
                add(
                        queue,
                        new RetainedMessage(
                                RetainedMessage.hashOf(group), backlog.nowMillis, location, deliveries, dialog));
            }
        }
    }
}
