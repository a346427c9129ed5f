package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.DialogFilter;
import io.parley.broker.management.Ending;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.MessageView;
import io.parley.broker.management.Page;
import io.parley.broker.management.Progress;
import io.parley.internal.broker.engine.intake.Capacity;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.intake.ResourceNeed;
import io.parley.internal.broker.engine.memory.DeadLetterProperties;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.OutstandingOffers;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.IntrusiveList;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.upkeep.SalvageReplay;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one short step of an operator's work on many things. Its cursor is all that it remembers, so work that is
 * given up leaves nothing behind.
 */
public final class BulkOperations {
    private static final int RECORDS_PER_STEP = 1000;
    private static final int SEARCHED_MESSAGES = 20_000;

    private static final DialogError BY_OPERATOR =
            new DialogError(DialogError.ENDED_BY_OPERATOR, "An operator ended the dialog");

    private enum Result {
        DONE,
        SKIPPED,
        /** The work is not about this one. */
        PASSED,
        /** Nothing after this one can be done before it is. */
        BLOCKED
    }

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final Capacity capacity;
    private final Placement placement;
    private final OutstandingOffers outstandingOffers;
    private final DialogQueries dialogs;
    private final TransactionQueries transactions;
    private final ManageRights manageRights;

    BulkOperations(
            EngineParts parts, DialogQueries dialogs, TransactionQueries transactions, ManageRights manageRights) {
        this.scheduler = parts.scheduler;
        this.store = parts.store;
        this.timers = parts.scheduler.timers;
        this.capacity = parts.capacity;
        this.placement = parts.placement;
        this.outstandingOffers = parts.outstandingOffers;
        this.dialogs = dialogs;
        this.transactions = transactions;
        this.manageRights = manageRights;
    }

    /** The cursor counts what is left of each set. A group that fails again joins the back, and is not met twice. */
    public Progress resumeAll(Address address, @Nullable String after) {
        ScheduledQueue queue = manageRights.existing(address);
        long[] left = after == null
                ? new long[] {queue.parked.size(), queue.retrying.size() + queue.backingOff.size()}
                : Pages.pair(after);
        if (after == null) {
            queue.stored.groupsWithoutKey().stream()
                    .map(ScheduledGroup::of)
                    .filter(ScheduledGroup::isDelayed)
                    .forEach(scheduler.heldBack::endDelay);
        }
        int set = left[0] > 0 ? 0 : 1;
        long count = Math.min(left[set], RECORDS_PER_STEP);
        IntrusiveList<ScheduledGroup> list = set == 0 ? queue.parked : queue.backingOff;
        List<ScheduledGroup> groups = Stream.concat(list.stream(), set == 0 ? Stream.empty() : queue.retrying.stream())
                .limit(count)
                .toList();
        long done = 0;
        for (ScheduledGroup group : groups) {
            if (Operations.resumeGroup(scheduler, group)) {
                done++;
            } else {
                list.append(group);
            }
        }
        left[set] = groups.size() < count ? 0 : left[set] - count;
        return new Progress(
                done,
                groups.size() - done,
                left[0] == 0 && left[1] == 0 ? Optional.empty() : Optional.of(left[0] + ":" + left[1]));
    }

    /** The cursor counts what is left, as that of {@link #resumeAll} does. */
    public Progress resumeByCause(Address address, long causeId, @Nullable String after) {
        Set<ScheduledGroup> failing = scheduler.heldBack.withCause(manageRights.existing(address), causeId);
        long wanted = after == null ? failing.size() : Math.min(failing.size(), Pages.number(after));
        List<ScheduledGroup> groups =
                failing.stream().limit(Math.min(wanted, RECORDS_PER_STEP)).toList();
        groups.forEach(group -> Operations.resumeGroup(scheduler, group));
        long left = wanted - groups.size();
        return new Progress(groups.size(), 0, left == 0 ? Optional.empty() : Optional.of(Long.toString(left)));
    }

    /** A group only ever loses its front, so that what is left of it has no gap. Dead letters have no place to keep. */
    public Progress purge(Address address, MessageView.Filter filter, @Nullable String after) {
        boolean keepsOrder = filter.kind() != MessageView.Filter.Kind.DEAD_LETTER;
        return sweep(manageRights.existing(address), filter, after, message -> {
            ScheduledGroup group = ScheduledGroup.of(message);
            boolean atFront = !group.hasKey()
                    || (group.holder() == null && (!keepsOrder || group.waitingList.first() == message));
            boolean free = DeliveryStage.DELAYED.has(message) || (DeliveryStage.WAITING.has(message) && atFront);
            // A saga whose deadline had gone would wait for ever.
            boolean isNeeded = message.side() != null
                    || message.extras().timer() != null
                    || message.extras().envelope() instanceof Envelope.ToSide;
            if (!free || isNeeded || store.remotes.mayHaveArrived(message)) {
                return Result.SKIPPED;
            }
            store.record(new Change.Dropped(message.id), Store.Durability.SYNCED.when(message.durable));
            return Result.DONE;
        });
    }

    /** One record deletes it all, and the memory is freed in steps. Returns how many messages the queue had. */
    public long delete(Address address) {
        ScheduledQueue queue = manageRights.existing(address);
        checkUnused(queue);
        long messages = queue.stored.messages();
        store.record(new Change.Deleted(address, null), Store.Durability.SYNCED);
        return messages;
    }

    public Progress retryDeadLetters(
            Rights rights, Address address, MessageView.Filter filter, @Nullable String after) {
        DeadLetterOrigins origins = new DeadLetterOrigins(scheduler);
        return sweep(manageRights.existing(address), filter, after, message -> {
            Address target = origins.of(message).orElse(null);
            if (target == null) {
                return Result.PASSED;
            }
            return canGoBack(message)
                            && DialogHandle.parse(target.name()) == null
                            && manageRights.allows(rights, target)
                            && takes(target, message)
                    ? sendBack(message, target)
                    : Result.SKIPPED;
        });
    }

    public Progress endDialogs(Rights rights, DialogFilter filter, Ending ending, @Nullable String after) {
        Page<DialogSide> page = dialogs.find(rights, filter, after, RECORDS_PER_STEP / 2);
        boolean silent = ending == Ending.CLEAN_UP;
        long messageBytes = HeapEstimates.ofStep(false, false, 0);
        ResourceNeed need = new ResourceNeed(0, silent ? 0 : page.items().size() * messageBytes, true);
        capacity.checkForOperator(need);
        long done = 0;
        for (DialogSide side : page.items()) {
            if (UnsettledWork.holderOf(side) == null) {
                DialogError error = ending == Ending.ERROR ? BY_OPERATOR : null;
                store.record(
                        new Change.BrokerStep(new Effect.Ended(
                                side.handle(), error, silent, store.backlog.newId(), timers.wallMillis())),
                        Store.Durability.SYNCED);
                done++;
            }
        }
        return new Progress(done, page.items().size() - done, page.next());
    }

    /** Goes on through the messages that the queue had at the first step. The cursor is the last id seen, and the last of all. */
    private Progress sweep(
            ScheduledQueue queue,
            MessageView.Filter filter,
            @Nullable String after,
            Function<StoredMessage, Result> action) {
        MessageMatcher matcher = new MessageMatcher(filter);
        long[] range = after == null ? new long[] {0, store.backlog.lastId()} : Pages.pair(after);
        long done = 0;
        long skipped = 0;
        for (int seen = 0; seen < SEARCHED_MESSAGES && done < RECORDS_PER_STEP; seen++) {
            StoredMessage message =
                    matcher.mayMatchIn(queue.stored) ? store.backlog.messageAfter(range[0], queue.stored) : null;
            if (message == null || message.id > range[1]) {
                return new Progress(done, skipped, Optional.empty());
            }
            Result result =
                    message.queue() == queue.stored && matcher.test(message) ? action.apply(message) : Result.PASSED;
            if (result == Result.BLOCKED && done == 0) {
                throw conflict("The work stopped at "
                        + ScheduledGroup.of(message).stored.keyOrNull() + ", which is held by "
                        + ScheduledGroup.of(message).holder());
            } else if (result == Result.BLOCKED) {
                break;
            }
            done += result == Result.DONE ? 1 : 0;
            skipped += result == Result.SKIPPED ? 1 : 0;
            range[0] = message.id;
        }
        return new Progress(done, skipped, Optional.of(range[0] + ":" + range[1]));
    }

    private void checkUnused(ScheduledQueue queue) {
        String reason = null;
        if (queue.stored.isTransmission()) {
            reason = "goes when its broker has left the configuration and is reset";
        } else if (!queue.stored.durable) {
            reason = "goes when its connection or its last consumer does";
        } else if (queue.readers() > 0 || queue.view.awaited) {
            reason = "has a consumer";
        } else if (queue.heldGroups() > 0 || !outstandingOffers.offersOf(queue).isEmpty() || hasReceived(queue)) {
            reason = "has a group or a message that a session or an XA branch holds";
        } else if (queue.stored.openSides() > 0) {
            reason = "has open dialogs, which must be ended first";
        } else if (scheduler.dialogCleanups.hasEndedSideIn(queue.stored)) {
            reason = "has messages of ended dialogs, which are about to become dead letters. Try again in a moment";
        }
        if (reason != null) {
            throw conflict("Queue " + queue.address + " cannot be deleted: it " + reason);
        }
    }

    /** An ungrouped message holds no group, and its holder may have no consumer left. */
    private boolean hasReceived(ScheduledQueue queue) {
        return transactions.open().stream()
                .flatMap(work -> transactions.messagesOf(work).stream())
                .anyMatch(message -> message.queue() == queue.stored);
    }

    /** A dialog has gone on without its dead letters, and what a salvage found has no place to go back to. */
    private static boolean canGoBack(StoredMessage letter) {
        Object reason = letter.extras().properties().get(DeadLetterProperties.REASON);
        return letter.extras().part() == null
                && !DeadLetterProperties.SIDE_HAD_ENDED.equals(reason)
                && !SalvageReplay.REASON.equals(reason);
    }

    /** A checkpoint must never meet a durable message in a queue that is not. */
    private boolean takes(Address target, StoredMessage letter) {
        ScheduledQueue queue = scheduler.findQueue(target);
        return queue == null ? target.kind() == Address.Kind.QUEUE : queue.stored.durable || !letter.durable;
    }

    private Result sendBack(StoredMessage letter, Address target) {
        if (ScheduledGroup.of(letter).holder() != null) {
            return Result.BLOCKED;
        } else if (!DeliveryStage.WAITING.has(letter)) {
            return Result.SKIPPED;
        }
        String remote;
        try {
            remote = placement.remoteFor(target, letter.groupId(), null);
        } catch (Refusal livesElsewhere) {
            return Result.SKIPPED;
        }
        if (remote != null && !letter.durable) {
            return Result.SKIPPED;
        }
        long id = store.backlog.newId();
        store.record(
                remote == null
                        ? new Change.Retried(letter.id, id, target)
                        : new RouteChange.Rerouted(letter.id, id, remote, target),
                Store.Durability.SYNCED.when(letter.durable));
        return Result.DONE;
    }

    private static ManagementException conflict(String message) {
        return new ManagementException(ManagementException.Kind.CONFLICT, message);
    }
}
