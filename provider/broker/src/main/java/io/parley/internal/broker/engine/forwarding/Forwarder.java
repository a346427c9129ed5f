package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.delivery.StaleMessages;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.state.Payloads;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.StreamPosition;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.protocol.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one transmission queue over one link, in batches, without waiting for each answer. A message leaves the queue only
 * once the other broker has it on disk.
 */
final class Forwarder {
    private static final long BATCH_BYTES = 256 << 10;

    /** So much may be unconfirmed, which keeps a link with a long round trip busy. */
    private static final long WINDOW_BYTES = 8 << 20;

    private static final int WINDOW_MESSAGES = 16 * RouteFrame.Batch.MOST_ACTIONS;
    private static final int BUDGET_PARTS = 16;
    private static final int BATCHES_PER_PASS = 4;
    private static final long PAUSE_MILLIS = 100;

    private record SentBatch(StreamPosition end, List<StoredMessage> messages, long bytes) {}

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final RemoteErrors errors;
    private final Unforwarded unforwarded;
    private final String remote;
    private final Consumer<RouteFrame> link;
    private final long token;
    private final int largestMessageBytes;
    private final ArrayDeque<SentBatch> unconfirmed = new ArrayDeque<>();

    /** It only wakes the engine, whose pass then comes here. */
    private final Timers.Timer wake = new Timers.Timer(() -> {});

    private long unconfirmedBytes;
    private int unconfirmedMessages;

    /** After a batch was not stored, only one is sent until the next has been, since the rest would be sent in vain. */
    private boolean cautious;

    Forwarder(
            Scheduler scheduler,
            RemoteErrors errors,
            String remote,
            Consumer<RouteFrame> link,
            long token,
            int largestMessageBytes) {
        this.scheduler = scheduler;
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.errors = errors;
        this.unforwarded = new Unforwarded(store, timers);
        this.remote = remote;
        this.link = link;
        this.token = token;
        this.largestMessageBytes = largestMessageBytes;
    }

    /** Drops what the other broker turns out to have stored. Nothing else that an earlier link sent can arrive now. */
    void resume(StreamPosition stored) {
        List<StoredMessage> arrived = new ArrayList<>();
        for (StoredMessage next = next(); next != null && next.id <= stored.message(); next = next()) {
            arrived.add(take(next));
        }
        if (!arrived.isEmpty() || !stored.equals(positions().confirmed())) {
            confirm(stored, arrived);
        }
        rewind();
    }

    /** Called at each pass of the broker's thread, so that a batch has all the commits that share the next sync. */
    void send() {
        for (int left = BATCHES_PER_PASS; canSend(); left--) {
            if (left == 0) {
                timers.set(wake, 0);
            } else {
                sendBatch();
            }
        }
    }

    void onVerdict(RouteFrame.Verdict verdict) {
        SentBatch batch = unconfirmed.peek();
        if (batch == null
                || (verdict instanceof RouteFrame.Stored stored
                        && !stored.position().equals(batch.end))) {
            throw new Refusal(Fault.PROTOCOL, "The other broker has answered a batch that was not sent");
        }
        cautious = !(verdict instanceof RouteFrame.Stored);
        if (verdict instanceof RouteFrame.Refused refused) {
            rewind();
            giveUp(batch, refused.objections());
        } else if (verdict instanceof RouteFrame.Deferred deferred) {
            rewind();
            pause(deferred.reason());
        } else {
            count(unconfirmed.remove(), -1);
            confirm(batch.end, batch.messages);
        }
    }

    /** The link has ended. What it has sent may or may not have arrived, and the next link finds out. */
    void close() {
        wake.cancel();
        for (SentBatch batch; (batch = unconfirmed.poll()) != null; ) {
            count(batch, -1);
            batch.messages.forEach(scheduler.waitingLists::putBack);
        }
    }

    /** The count of replies outlives the engine. */
    void discard() {
        store.memory.addReplies(-unconfirmedBytes);
    }

    /** The id of the oldest message that the other broker has not confirmed, or the highest value if there is none. */
    long oldestId() {
        StoredMessage oldest =
                unconfirmed.isEmpty() ? next() : unconfirmed.element().messages.get(0);
        return oldest == null ? Long.MAX_VALUE : oldest.id;
    }

    private boolean canSend() {
        StoredMessage next = next();
        boolean hasWindow = unconfirmed.isEmpty()
                || (!cautious
                        && unconfirmedMessages < WINDOW_MESSAGES
                        && unconfirmedBytes < Math.min(WINDOW_BYTES, store.memory.budgetBytes() / BUDGET_PARTS));
        return next != null && hasWindow && !wake.isInHeap() && !next.queue().paused();
    }

    private void sendBatch() {
        List<StoredMessage> messages = new ArrayList<>();
        List<Action> actions = new ArrayList<>();
        List<RouteFrame.Label> labels = new ArrayList<>();
        long bytes = 0;
        for (int left = RouteFrame.Batch.MOST_ACTIONS; left > 0 && !wake.isInHeap(); left--) {
            StoredMessage message = next();
            long moreBytes = message == null
                    ? 0
                    : Payloads.bytesToRead(message)
                            + HeapEstimates.of(message.extras().envelope());
            if (message == null || (bytes > 0 && bytes + moreBytes > BATCH_BYTES)) {
                break;
            }
            Action action = prepare(message, bytes + moreBytes);
            bytes += moreBytes;
            if (action != null) {
                messages.add(take(message));
                actions.add(action);
                labels.add(labelOf(message));
            }
        }
        if (!messages.isEmpty()) {
            StreamPosition last = unconfirmed.isEmpty() ? positions().confirmed() : unconfirmed.getLast().end;
            RouteFrame.Batch batch = new RouteFrame.Batch(last.message(), token, actions, labels);
            unconfirmed.add(new SentBatch(batch.end(), messages, bytes));
            count(unconfirmed.getLast(), 1);
            store.record(new RouteChange.Transmitted(remote, batch.end()), Store.Durability.SYNCED);
            link.accept(batch);
        }
    }

    /** Reads a message, or gives null if it has left the queue instead, or must wait. */
    private @Nullable Action prepare(StoredMessage message, long batchBytes) {
        if (message.isStale(timers)) {
            StaleMessages.discard(store, message);
            return null;
        } else if (!store.memory.hasRoomForReply(batchBytes)) {
            timers.set(wake, PAUSE_MILLIS);
            return null;
        }
        Envelope envelope = requireNonNull(message.extras().envelope());
        byte[] content = null;
        String fault = null;
        try {
            content = message.location() == Location.NONE ? null : store.payloads.of(message, message.group());
            if (content != null && content.length > largestMessageBytes) {
                fault = "it is over the limit of " + Text.size(largestMessageBytes) + " at the broker "
                        + Text.quote(remote);
            }
        } catch (DamagedPayload damaged) {
            fault = "it is damaged on disk";
        }
        if (envelope instanceof Envelope.ToSide end && !end.hasMessage()) {
            // Its content is only a trace's properties, which the dialog can do without.
            return new Action.End(end.sender(), end.error(), fault == null ? content : null);
        } else if (fault != null) {
            errors.note(remote, "A message was not forwarded: " + fault);
            giveUp(message, fault);
            return null;
        } else if (envelope instanceof Envelope.ToQueue send) {
            return new OutgoingMessage(
                    send.origin(),
                    send.group(),
                    message.priority,
                    send.persistent(),
                    message.extras().expirationMillis(),
                    send.dueMillis(),
                    requireNonNull(content),
                    send.deduplicationId());
        }
        return new Action.SendMessage(((Envelope.ToSide) envelope).sender(), requireNonNull(content));
    }

    private RouteFrame.Label labelOf(StoredMessage message) {
        if (!(message.extras().envelope() instanceof Envelope.ToSide step)) {
            return new RouteFrame.Label(message.id, 0, false, null);
        }
        DialogOpening opening = step.opening();
        if (opening != null && opening.lifetimeMillis() != 0) {
            opening = opening.withLifetime(Math.max(1, opening.lifetimeMillis() - timers.wallMillis()));
        }
        return new RouteFrame.Label(message.id, step.sequence(), step.step() == Envelope.Step.SILENT_END, opening);
    }

    private void giveUp(SentBatch batch, List<RouteFrame.Objection> objections) {
        Map<Long, String> reasons = new HashMap<>();
        objections.forEach(objection -> reasons.put(objection.id(), RemoteErrors.shorten(objection.reason())));
        List<StoredMessage> refused = batch.messages.stream()
                .filter(message -> reasons.containsKey(message.id))
                .toList();
        if (refused.isEmpty()) {
            throw new Refusal(Fault.PROTOCOL, "The other broker has refused a batch for no message of it");
        }
        // The first is the cause, if the later ones of its dialog are refused for the lack of it.
        refused.stream()
                .filter(message -> requireNonNull(message.extras().envelope()).hasMessage())
                .findFirst()
                .ifPresent(first -> errors.note(remote, "A message was refused: " + reasons.get(first.id)));
        for (StoredMessage message : refused) {
            giveUp(message, "the broker " + Text.quote(remote) + " refused it: " + reasons.get(message.id));
        }
    }

    /** A message that stays is refused again later. */
    private void giveUp(StoredMessage message, String reason) {
        if (!unforwarded.giveUp(message, reason)) {
            pause("This broker is short of memory for a dead letter");
        }
    }

    /** The other broker ignores whatever follows a batch that it has not stored. */
    private void rewind() {
        close();
        StreamPosition confirmed = positions().confirmed();
        if (!confirmed.equals(positions().sent())) {
            store.record(new RouteChange.Transmitted(remote, confirmed), Store.Durability.WRITTEN);
        }
    }

    private void pause(String cause) {
        errors.note(remote, cause);
        timers.set(wake, PAUSE_MILLIS);
    }

    /** If the record is lost, the next link finds the same out again. */
    private void confirm(StreamPosition position, List<StoredMessage> messages) {
        store.record(
                new RouteChange.Confirmed(remote, position, StoredMessage.ids(messages)), Store.Durability.WRITTEN);
    }

    private @Nullable StoredMessage next() {
        RemoteBrokers.Remote stored = store.remotes.find(remote);
        return stored == null
                ? null
                : ScheduledGroup.of(stored.queue.anyGroup()).waitingList.first();
    }

    private static StoredMessage take(StoredMessage message) {
        ScheduledGroup line = ScheduledGroup.of(message);
        line.dequeue(message, DeliveryStage.RECEIVED);
        line.reschedule();
        return message;
    }

    private StreamPositions positions() {
        return store.remotes.positionsOf(remote);
    }

    /** Counts a batch in (+1) or out (-1). A link may hold its bytes until it has been answered. */
    private void count(SentBatch batch, int sign) {
        unconfirmedBytes += sign * batch.bytes;
        unconfirmedMessages += sign * batch.messages.size();
        store.memory.addReplies(sign * batch.bytes);
    }
}
