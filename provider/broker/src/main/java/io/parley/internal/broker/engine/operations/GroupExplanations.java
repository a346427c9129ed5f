package io.parley.internal.broker.engine.operations;

import static java.util.Objects.requireNonNull;

import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.GroupStatus.Reason;
import io.parley.broker.management.MessageView.FailureCause;
import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.scheduling.HeldBackGroups;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.session.XaBranch;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Limits;
import io.parley.protocol.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes groups, and says why each is not moving. */
public final class GroupExplanations {
    /** Every two-phase commit is in doubt for a moment. */
    private static final long LONG_IN_DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long LONG_HELD_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int TIMERS_LISTED = 20;

    private final Scheduler scheduler;
    private final Timers timers;
    private final TransactionQueries transactions;
    private final ManageRights manageRights;

    GroupExplanations(EngineParts parts, TransactionQueries transactions, ManageRights manageRights) {
        this.scheduler = parts.scheduler;
        this.timers = parts.scheduler.timers;
        this.transactions = transactions;
        this.manageRights = manageRights;
    }

    public Optional<GroupStatus> status(GroupKey key) {
        ScheduledQueue queue = scheduler.findQueue(key.queue());
        boolean known = queue != null
                && (queue.findGroup(key.id()) != null
                        || queue.stored.timersOf(key.id()).findAny().isPresent());
        return known ? Optional.of(why(key, null)) : Optional.empty();
    }

    /** The first of the groups that are parked because of damage. */
    List<GroupStatus> damaged() {
        return scheduler.heldBack.damagedGroups().stream()
                .limit(Overview.DAMAGED_LISTED)
                .map(this::status)
                .toList();
    }

    /** The second argument says where the group lives, unless that is here. Its queue then need not exist. */
    public GroupStatus why(GroupKey key, @Nullable String elsewhere) {
        ScheduledQueue queue = elsewhere == null ? manageRights.existing(key.queue()) : scheduler.queue(key.queue());
        ScheduledGroup group = queue.group(key.id());
        GroupStatus status = elsewhere != null && reasonOf(group) == Reason.EMPTY
                ? status(group, Reason.ELSEWHERE, elsewhere)
                : status(group);
        // It may have been made just for this.
        group.reschedule();
        return status;
    }

    public Page<GroupStatus> list(Address queue, @Nullable String after, int limit) {
        return manageRights
                .existing(queue)
                .stored
                .groupsAfter(after, limit, group -> true)
                .map(group -> status(ScheduledGroup.of(group)));
    }

    /** The cursor is the time and the id of the last group. */
    public Page<GroupStatus> withState(Address queue, @Nullable String after, int limit) {
        String[] cursor = (after == null ? "0:" : after).split(":", 2);
        List<StoredGroup> found = manageRights
                .existing(queue)
                .stored
                .statesAfter(Pages.number(cursor[0]), cursor.length == 2 ? cursor[1] : "")
                .limit(limit + 1L)
                .toList();
        Optional<String> next = found.size() <= limit
                ? Optional.empty()
                : Optional.of(found.get(limit - 1).usedMillis() + ":"
                        + found.get(limit - 1).id());
        return new Page<>(
                found.stream()
                        .limit(limit)
                        .map(group -> status(ScheduledGroup.of(group)))
                        .toList(),
                next);
    }

    public Page<GroupStatus> stuck(Rights rights, @Nullable Address only, @Nullable String after, int limit) {
        return Pages.byPosition(
                        stuckGroups(wanted(rights, only), needed(after, limit), (queue, list) -> list), after, limit)
                .map(this::status);
    }

    public Page<GroupStatus.ByCause> stuckByCause(
            Rights rights, @Nullable Address only, @Nullable String after, int limit) {
        Predicate<ScheduledQueue> wanted = wanted(rights, only);
        long needed = needed(after, limit);
        List<Collection<ScheduledGroup>> parts = new ArrayList<>();
        parts.add(scheduler.heldBack.byCause().stream()
                .sorted(Comparator.comparingInt(groups -> -groups.size()))
                .map(groups -> groups.iterator().next())
                .filter(example -> wanted.test(example.queue))
                .limit(needed)
                .toList());
        parts.addAll(stuckGroups(
                wanted,
                needed,
                (queue, list) -> queue.hasFailingGroupsWithoutCause()
                        ? list.stream()
                                .filter(group -> !group.isListedByCause())
                                .limit(needed)
                                .toList()
                        : List.of()));
        return Pages.byPosition(parts, after, limit)
                .map(group -> new GroupStatus.ByCause(
                        status(group), scheduler.heldBack.withCauseOf(group).size()));
    }

    private Predicate<ScheduledQueue> wanted(Rights rights, @Nullable Address only) {
        ScheduledQueue named = only == null ? null : manageRights.existing(only);
        return queue ->
                named == null ? !queue.stored.deleted() && manageRights.allows(rights, queue.address) : queue == named;
    }

    private static long needed(@Nullable String after, int limit) {
        return Math.min(Pages.number(after), Integer.MAX_VALUE) + limit + 1;
    }

    /** The choice picks from each list of a queue's failing groups. */
    private List<Collection<ScheduledGroup>> stuckGroups(
            Predicate<ScheduledQueue> wanted,
            long needed,
            BiFunction<ScheduledQueue, Collection<ScheduledGroup>, Collection<ScheduledGroup>> choice) {
        List<ScheduledQueue> failing = scheduler.store.backlog.queues().stream()
                .map(ScheduledQueue::of)
                .filter(queue -> queue.hasFailingGroups() || queue.ungroupedWithoutReader() > 0)
                .filter(wanted)
                .sorted(Comparator.comparing(queue -> queue.address.name()))
                .toList();
        List<Collection<ScheduledGroup>> parts = new ArrayList<>();
        failing.forEach(queue -> parts.add(choice.apply(queue, queue.parked)));
        parts.add(heldTooLong(true, wanted, needed));
        failing.forEach(queue -> parts.add(choice.apply(queue, queue.backingOff)));
        failing.forEach(queue -> parts.add(choice.apply(queue, queue.retrying)));
        parts.add(heldTooLong(false, wanted, needed));
        parts.add(failing.stream()
                .filter(queue -> queue.ungroupedWithoutReader() > 0)
                .map(queue -> requireNonNull(queue.view.ungrouped.first()).group)
                .toList());
        return parts;
    }

    public Page<GroupStatus> held(
            Rights rights, @Nullable Long connection, @Nullable String holderId, @Nullable String after, int limit) {
        List<ScheduledGroup> groups = (connection == null ? transactions.open() : transactions.openOf(connection))
                .stream()
                        .filter(work -> holderId == null || holderId.equals(TransactionQueries.idOf(work)))
                        .flatMap(work -> TransactionQueries.groupsOf(work).stream())
                        .filter(group ->
                                !group.queue.stored.deleted() && manageRights.allows(rights, group.queue.address))
                        .limit(needed(after, limit))
                        .toList();
        return Pages.byPosition(List.of(groups), after, limit).map(this::status);
    }

    /** A hold that keeps nothing waiting is left out, as is a group that is listed for another reason. */
    private List<ScheduledGroup> heldTooLong(boolean inDoubt, Predicate<ScheduledQueue> wanted, long most) {
        long latestNanos = timers.nowNanos() - (inDoubt ? LONG_IN_DOUBT_NANOS : LONG_HELD_NANOS);
        return transactions.open().stream()
                .filter(work -> work.sinceNanos <= latestNanos
                        && TransactionQueries.inDoubt(work).isPresent() == inDoubt)
                .flatMap(work -> TransactionQueries.groupsOf(work).stream())
                .filter(group -> inDoubt || group.stored.messages() > 0 || group.isAwaited())
                .filter(group -> !group.isFailing())
                .filter(group -> wanted.test(group.queue))
                .limit(most)
                .toList();
    }

    private GroupStatus status(ScheduledGroup group) {
        boolean isInDoubt = Optional.ofNullable(UnsettledWork.holderOf(group))
                .flatMap(TransactionQueries::inDoubt)
                .isPresent();
        Reason reason = isInDoubt ? Reason.IN_DOUBT : reasonOf(group);
        return status(group, reason, explain(group, reason));
    }

    private GroupStatus status(ScheduledGroup group, Reason reason, String explanation) {
        Optional<UnsettledWork> holder = Optional.ofNullable(UnsettledWork.holderOf(group));
        Optional<XaBranch> branch = holder.flatMap(TransactionQueries::inDoubt);
        HeldBackGroups.Damaged damaged = scheduler.heldBack.damageOf(group);

        Optional<FailureCause> cause = causeOf(group);
        return new GroupStatus(
                QueueNames.of(group.queue.address),
                group.hasKey() ? group.key().id() : "",
                reason,
                explanation + explainFailures(group, reason, cause),
                group.hasKey() ? group.stored.messages() : group.queue.ungroupedWithoutReader(),
                Optional.ofNullable(
                                holder.isPresent()
                                        ? null
                                        : damaged != null ? damaged.message() : group.blockingMessage())
                        .map(message -> message.id),
                group.stored.hasState(),
                holder.map(UnsettledWork::toString),
                holder.map(TransactionQueries::idOf),
                holder.map(transactions::since),
                branch.map(found -> found.id),
                branch.map(TransactionQueries::status),
                attempts(group),
                cause,
                retryIn(group),
                group.isParked(),
                timersOf(group),
                Optional.of(group.stored.usedMillis())
                        .filter(millis -> millis != 0)
                        .map(millis -> Instant.ofEpochMilli(Math.min(millis, timers.wallMillis()))));
    }

    private static Map<String, Instant> timersOf(ScheduledGroup group) {
        Map<String, Instant> due = new LinkedHashMap<>();
        if (group.hasKey()) {
            group.queue
                    .stored
                    .timersOf(group.key().id())
                    .limit(TIMERS_LISTED)
                    .filter(StoredMessage::isDelayed)
                    .forEach(timer -> due.put(
                            requireNonNull(timer.extras().timer()).type(),
                            Instant.ofEpochMilli(timer.extras().dueMillis())));
        }
        return due;
    }

    private Reason reasonOf(ScheduledGroup group) {
        ScheduledQueue queue = group.queue;
        if (!group.hasKey()) {
            return Reason.UNGROUPED;
        } else if (group.holder() != null) {
            return Reason.HELD;
        } else if (scheduler.heldBack.damageOf(group) != null) {
            return Reason.DAMAGED;
        } else if (group.isDelayed()) {
            return group.isParked() ? Reason.PARKED : Reason.BACKING_OFF;
        } else if (group.waitingList.first() == null) {
            return group.stored.messages() == 0 && timersOf(group).isEmpty() ? Reason.EMPTY : Reason.DELAYED;
        } else if (queue.stored.stopped() || queue.stored.paused()) {
            return queue.stored.stopped() ? Reason.QUEUE_STOPPED : Reason.QUEUE_PAUSED;
        } else if (queue.readers() == 0) {
            return Reason.NO_CONSUMER;
        }
        return !queue.mayBeRead(group) ? Reason.NOT_SELECTED : group.isParked() ? Reason.PARKED : Reason.READY;
    }

    private String explain(ScheduledGroup group, Reason reason) {
        String failures = describeAttempts(group);
        String retry = retryIn(group)
                .map(wait -> ", and is tried again in " + Text.duration(wait) + ".")
                .orElse(", and is due to be tried again.");
        return switch (reason) {
            case IN_DOUBT -> explainDoubt(group);
            case HELD -> "Held for " + heldFor(group) + " by " + group.holder() + ".";
            case DAMAGED -> "Parked. " + DamagedGroups.explain(requireNonNull(scheduler.heldBack.damageOf(group)));
            case PARKED ->
                scheduler.heldBack.isHeldBackForEver(group)
                        ? "Parked by an operator, until it is resumed."
                        : "Parked. " + failures + retry;
            case BACKING_OFF -> "Backing off. " + failures + retry;
            case EMPTY, ELSEWHERE -> "It has no messages.";
            case DELAYED ->
                group.stored.messages() == 0
                        ? "It has no messages, and none of its timers is due yet."
                        : "None of its messages is due yet.";
            case UNGROUPED ->
                "Messages with no JMSXGroupID wait in this queue. Only processors or other readers of groups read it, and they never receive such messages.";
            case QUEUE_STOPPED -> "Its queue was " + group.queue.stored.describeStop() + ", until it is resumed.";
            case QUEUE_PAUSED -> "Its queue is paused, until it is resumed.";
            case NO_CONSUMER -> "Its queue has no consumer.";
            case NOT_SELECTED -> "No consumer's selector matches its messages.";
            case READY ->
                "It is free, and waits for a consumer to ask for more. Free groups in its queue: "
                        + group.queue.view.groups.size() + ".";
        };
    }

    private static String explainFailures(ScheduledGroup group, Reason reason, Optional<FailureCause> cause) {
        boolean counted = attempts(group) == 0
                || reason == Reason.PARKED
                || reason == Reason.BACKING_OFF
                || reason == Reason.DAMAGED;
        return (counted ? "" : " " + describeAttempts(group) + ".")
                + cause.map(known -> " The last failure was " + known.summary() + ".")
                        .orElse("");
    }

    private static String describeAttempts(ScheduledGroup group) {
        return "Its first message has failed " + Text.times(attempts(group));
    }

    /** A listener's session may go on holding a message after the listener has thrown. */
    private Optional<FailureCause> causeOf(ScheduledGroup group) {
        Stream<StoredMessage> held = Stream.ofNullable(UnsettledWork.holderOf(group))
                .flatMap(holder -> holder.received.stream().limit(Limits.OFFER_MESSAGES))
                .filter(message -> message.group() == group.stored);
        return Optional.ofNullable(group.stored.lastFailed())
                .or(held::findFirst)
                .or(() -> Optional.ofNullable(group.waitingList.first()))
                .flatMap(message -> CauseViews.of(scheduler.store.backlog.causes.ownOf(message.id)));
    }

    private String explainDoubt(ScheduledGroup group) {
        XaBranch branch = TransactionQueries.inDoubt(requireNonNull(UnsettledWork.holderOf(group)))
                .orElseThrow();
        return "The XA branch " + branch.id + " has been in doubt for " + heldFor(group) + ". It belongs to "
                + XaBranchOwners.owner(branch)
                + (branch.holding()
                        ? ". It has committed, and its transaction manager has yet to say that the database has too."
                        : ". Its transaction manager has yet to commit it or roll it back.");
    }

    private String heldFor(ScheduledGroup group) {
        long since = transactions
                .since(requireNonNull(UnsettledWork.holderOf(group)))
                .toEpochMilli();
        return Text.duration(Duration.ofMillis(Math.max(0, timers.wallMillis() - since)));
    }

    private static int attempts(ScheduledGroup group) {
        StoredMessage lastFailed = group.stored.lastFailed();
        StoredMessage first = lastFailed != null ? lastFailed : group.waitingList.first();
        return first == null ? 0 : first.attempts();
    }

    private Optional<Duration> retryIn(ScheduledGroup group) {
        return !group.isDelayed() || scheduler.heldBack.isHeldBackForEver(group)
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(scheduler.heldBack.nanosUntilRetry(group)));
    }
}
