package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.broker.management.QueueDetails;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.QueueStatus;
import io.parley.broker.management.Traffic;
import io.parley.internal.broker.engine.intake.Capacity;
import io.parley.internal.broker.engine.intake.Connections;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.scheduling.WaitingList;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.XaBranch;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.message.Headers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes queues, and the broker as their sum, from counts that are always kept. */
public final class QueueQueries {
    /** How many messages one call may pass over in search of the oldest of its queues. */
    private static final int SEARCHED_MESSAGES = 50_000;

    /** Dating a message reads all of it. The queues that one call cannot afford are left to the next. */
    private static final long DATING_BYTES = 8 << 20;

    private final Scheduler scheduler;
    private final Store store;
    private final Timers timers;
    private final Capacity capacity;
    private final XaBranchTable branches;
    private final Connections connections;
    private final GroupExplanations groups;
    private final ManageRights manageRights;
    private long datingBytesLeft;

    QueueQueries(EngineParts parts, GroupExplanations groups, ManageRights manageRights) {
        this.scheduler = parts.scheduler;
        this.store = parts.store;
        this.timers = parts.scheduler.timers;
        this.capacity = parts.capacity;
        this.branches = parts.branches;
        this.connections = parts.connections;
        this.groups = groups;
        this.manageRights = manageRights;
    }

    public Overview overview() {
        Totals totals = new Totals(store.backlog.deletedTraffic());
        store.backlog.queues().forEach(queue -> totals.add(ScheduledQueue.of(queue)));
        return new Overview(
                Instant.ofEpochMilli(timers.wallMillis()),
                Duration.ofMillis(TimeUnit.NANOSECONDS.toMillis(timers.nowNanos())),
                connections.all().size(),
                store.backlog.queues().size(),
                totals.messages,
                totals.groups,
                totals.free,
                totals.held,
                totals.backingOff,
                totals.parked,
                totals.openSides,
                totals.deadLetters,
                totals.traffic,
                (int) branches.awaitingManager().stream()
                        .filter(XaBranch::isInDoubt)
                        .count(),
                store.memory.usedBytes(),
                capacity.budgetBytes,
                capacity.diskBytes(),
                capacity.isShortOfMemory(),
                capacity.isShortOfDisk(),
                scheduler.heldBack.damagedGroups().size(),
                groups.damaged());
    }

    public Page<QueueDetails> list(
            Rights rights,
            QueueDetails.@Nullable Kind kind,
            @Nullable String containing,
            @Nullable String after,
            int limit) {
        List<ScheduledQueue> wanted = new ArrayList<>();
        for (Iterator<StoredQueue> rest = store.backlog.queuesAfter(after);
                rest.hasNext() && wanted.size() <= limit; ) {
            ScheduledQueue queue = ScheduledQueue.of(rest.next());
            if (manageRights.allows(rights, queue.address)
                    && (kind == null || kindOf(queue) == kind)
                    && (containing == null || QueueNames.of(queue.address).contains(containing))) {
                wanted.add(queue);
            }
        }
        Page<ScheduledQueue> page = Pages.byKey(wanted.stream(), queue -> QueueNames.of(queue.address), after, limit);
        datingBytesLeft = DATING_BYTES;
        return page.map(queue -> details(queue, SEARCHED_MESSAGES / page.items().size()));
    }

    public QueueDetails details(Address address) {
        datingBytesLeft = DATING_BYTES;
        return details(manageRights.existing(address), SEARCHED_MESSAGES);
    }

    public QueuePolicy policy(Address address) {
        return manageRights.existing(address).stored.policy();
    }

    public Optional<QueueStatus> status(Address address) {
        return Optional.ofNullable(scheduler.findQueue(address))
                .map(queue -> new QueueStatus(
                        QueueNames.of(address),
                        queue.stored.messages(),
                        queue.stored.groupCount(),
                        queue.stored.openSides(),
                        queue.stored.stopped()));
    }

    private QueueDetails details(ScheduledQueue queue, int searchedMessages) {
        Optional<Subscription> subscription = Optional.ofNullable(store.topics.find(queue.address));
        return new QueueDetails(
                QueueNames.of(queue.address),
                kindOf(queue),
                subscription.map(found -> found.terms.topic().name()),
                subscription.map(found -> found.terms.selector()),
                queue.stored.durable,
                queue.stored.messages(),
                queue.stored.delayed(),
                queue.stored.deadLetters(),
                oldest(queue, searchedMessages).flatMap(this::ageOf),
                queue.readers(),
                queue.stored.groupCount(),
                queue.view.groups.size(),
                queue.heldGroups(),
                queue.backingOff.size(),
                queue.parked.size(),
                queue.stored.openSides(),
                queue.stored.paused(),
                queue.stored.stopped(),
                Optional.ofNullable(queue.stored.stoppedBy()).map(this::describe),
                queue.stored.traffic());
    }

    private QueueDetails.Stop describe(Change.StoppedBy stop) {
        return new QueueDetails.Stop(
                stop.message(),
                Optional.ofNullable(stop.group()),
                CauseViews.of(store.backlog.causes.ownOf(stop.message())));
    }

    /** The search goes on from where it last stopped. Until it arrives, the best of the likely messages stands in. */
    private Optional<StoredMessage> oldest(ScheduledQueue queue, int searchedMessages) {
        if (queue.stored.messages() == queue.stored.delayed()) {
            return Optional.empty();
        }
        queue.oldest.lowestId = Math.max(queue.oldest.lowestId, queue.stored.firstId());
        for (int left = searchedMessages; left > 0; left--) {
            StoredMessage message = store.backlog.messageAfter(queue.oldest.lowestId - 1, queue.stored);
            if (message == null || (message.queue() == queue.stored && !DeliveryStage.DELAYED.has(message))) {
                queue.oldest.lowestId = message == null ? queue.oldest.lowestId : message.id;
                return Optional.ofNullable(message);
            }
            queue.oldest.lowestId = message.id + 1;
        }
        Stream<WaitingList> next =
                Stream.of(queue.view.groups, queue.view.ungrouped).flatMap(heap -> Stream.ofNullable(heap.first()));
        Stream<WaitingList> stuck = Stream.of(queue.parked, queue.backingOff)
                .flatMap(list -> list.stream().findFirst().stream())
                .map(group -> group.waitingList);
        return Stream.concat(next, stuck)
                .flatMap(waitingList -> Stream.ofNullable(waitingList.first()))
                .min(Comparator.comparingLong(message -> message.id));
    }

    private Optional<Duration> ageOf(StoredMessage message) {
        ScheduledQueue queue = ScheduledQueue.of(message.queue());
        if (queue.oldest.datedId != message.id) {
            if (datingBytesLeft <= 0) {
                return Optional.empty();
            }
            datingBytesLeft -= Location.bytes(message.location());
            Headers headers = scheduler.reader.headersOf(message);
            queue.oldest.datedId = message.id;
            queue.oldest.datedMillis = headers == null ? 0 : Math.max(headers.deliveryTime(), headers.timestamp());
        }
        return queue.oldest.datedMillis <= 0
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(Math.max(0, timers.wallMillis() - queue.oldest.datedMillis)));
    }

    private static QueueDetails.Kind kindOf(ScheduledQueue queue) {
        return switch (queue.address.kind()) {
            case SUBSCRIPTION -> QueueDetails.Kind.SUBSCRIPTION;
            case TEMPORARY_QUEUE -> QueueDetails.Kind.TEMPORARY;
            case TRANSMISSION -> QueueDetails.Kind.TRANSMISSION;
            default -> QueueDetails.Kind.QUEUE;
        };
    }

    /** Adds up the counts of all queues in one pass, since there may be hundreds of thousands. */
    private static final class Totals {
        long messages;
        long groups;
        long free;
        long held;
        long backingOff;
        long parked;
        long openSides;
        long deadLetters;
        Traffic traffic;

        Totals(Traffic ofDeletedQueues) {
            traffic = ofDeletedQueues;
        }

        void add(ScheduledQueue queue) {
            messages += queue.stored.messages();
            groups += queue.stored.groupCount();
            free += queue.view.groups.size();
            held += queue.heldGroups();
            backingOff += queue.backingOff.size();
            parked += queue.parked.size();
            openSides += queue.stored.openSides();
            deadLetters += queue.stored.deadLetters();
            traffic = traffic.plus(queue.stored.traffic());
        }
    }
}
