package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.ManagementException;
import io.parley.broker.management.MessageView;
import io.parley.broker.management.MessageView.FailureCause;
import io.parley.broker.management.Page;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.memory.FailureCauses;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.scheduling.DeliveryStage;
import io.parley.internal.broker.engine.scheduling.HeldBackGroups;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.ScheduledQueue;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.session.UnsettledWork;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.broker.engine.support.QueueNames;
import io.parley.internal.broker.engine.support.WaitingListNode;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.GroupKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies messages and state out for an operator, who decodes them on another thread. */
public final class MessageQueries {
    /** How many messages one page may pass over. */
    private static final int SEARCHED_MESSAGES = 50_000;

    /** A page ends with the message that takes it past this size. */
    private static final int PAGE_BYTES = 2 << 20;

    /** Each origin that a count meets costs a read from the disk. */
    private static final int COUNTED_ORIGINS = 32;

    private final Scheduler scheduler;
    private final Store store;
    private final TransactionQueries transactions;
    private final ManageRights manageRights;

    /** A message as it is stored, with the properties that the broker has added. A damaged one has no content. */
    public record Copy(
            long id,
            Optional<String> group,
            MessageView.State state,
            int attempts,
            Optional<String> origin,
            Optional<FailureCause> cause,
            Map<String, @Nullable Object> properties,
            byte[] content) {}

    MessageQueries(EngineParts parts, TransactionQueries transactions, ManageRights manageRights) {
        this.scheduler = parts.scheduler;
        this.store = parts.store;
        this.transactions = transactions;
        this.manageRights = manageRights;
    }

    public Page<Copy> browse(
            Rights rights, Address address, @Nullable String group, @Nullable String after, int limit) {
        ScheduledQueue queue = manageRights.existing(address);
        long afterId = Pages.number(after);
        return copy(
                rights,
                group == null
                        ? inQueue(queue, MessageView.Filter.ALL, afterId, limit)
                        : inGroup(queue.findGroup(group), afterId, limit));
    }

    public Page<Copy> search(
            Rights rights, Address address, MessageView.Filter filter, @Nullable String after, int limit) {
        return copy(rights, inQueue(manageRights.existing(address), filter, Pages.number(after), limit));
    }

    public Page<MessageView.Count> count(Address address, MessageView.Filter filter, @Nullable String after) {
        Page<StoredMessage> page =
                inQueue(manageRights.existing(address), filter, Pages.number(after), SEARCHED_MESSAGES);
        DeadLetterOrigins origins = new DeadLetterOrigins(scheduler);
        Map<Optional<Address>, LongSummaryStatistics> idsByOrigin = new LinkedHashMap<>();
        Optional<String> next = page.next();
        for (StoredMessage message : page.items()) {
            if (idsByOrigin.size() == COUNTED_ORIGINS) {
                next = Optional.of(Long.toString(message.id - 1));
                break;
            }
            idsByOrigin
                    .computeIfAbsent(origins.of(message), unused -> new LongSummaryStatistics())
                    .accept(message.id);
        }
        List<MessageView.Count> counts = new ArrayList<>();
        idsByOrigin.forEach((origin, ids) ->
                counts.add(new MessageView.Count(origin.map(QueueNames::of), ids.getCount(), ids.getMax())));
        return new Page<>(counts, next);
    }

    private Page<Copy> copy(Rights rights, Page<StoredMessage> page) {
        DeadLetterOrigins origins = new DeadLetterOrigins(scheduler);
        List<Copy> copies = new ArrayList<>();
        long bytes = 0;
        for (StoredMessage message : page.items()) {
            if (bytes > PAGE_BYTES) {
                return new Page<>(copies, Optional.of(Long.toString(message.id - 1)));
            }
            Copy copy = copy(rights, message, origins.of(message));
            copies.add(copy);
            bytes += copy.content.length;
        }
        return new Page<>(copies, page.next());
    }

    public Optional<byte[]> state(GroupKey key) {
        return Optional.ofNullable(manageRights.existing(key.queue()).findGroup(key.id()))
                .filter(group -> group.stored.hasState())
                .map(this::stateOf);
    }

    private byte[] stateOf(ScheduledGroup group) {
        try {
            return store.payloads.get(group.stored.stateLocation());
        } catch (DamagedPayload e) {
            scheduler.damaged.note(group.stored, null, e);
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT,
                    "Cannot show " + group.key() + ". "
                            + DamagedGroups.explain(new HeldBackGroups.Damaged(group, null, e.damage)),
                    e);
        }
    }

    private Page<StoredMessage> inQueue(ScheduledQueue queue, MessageView.Filter filter, long afterId, int limit) {
        MessageMatcher matcher = new MessageMatcher(filter);
        List<StoredMessage> found = new ArrayList<>();
        long position = afterId;
        for (int seen = 0; seen < SEARCHED_MESSAGES; seen++) {
            StoredMessage message =
                    matcher.mayMatchIn(queue.stored) ? store.backlog.messageAfter(position, queue.stored) : null;
            if (message == null) {
                return new Page<>(found, Optional.empty());
            } else if (message.queue() == queue.stored && matcher.test(message)) {
                if (found.size() == limit) {
                    break;
                }
                found.add(message);
            }
            position = message.id;
        }
        return new Page<>(found, Optional.of(Long.toString(position)));
    }

    private Page<StoredMessage> inGroup(@Nullable ScheduledGroup group, long afterId, int limit) {
        if (group == null) {
            return new Page<>(List.of(), Optional.empty());
        }
        StoredMessage last = store.backlog.findMessage(afterId);
        WaitingListNode start = last != null && ScheduledGroup.of(last) == group && DeliveryStage.WAITING.has(last)
                ? last
                : group.waitingList.first();
        Stream<StoredMessage> waiting = Stream.iterate(start, Objects::nonNull, node -> node.next)
                .map(StoredMessage.class::cast)
                .filter(message -> message.id > afterId)
                .limit(limit + 1L);
        Stream<StoredMessage> delivered = Stream.ofNullable(UnsettledWork.holderOf(group))
                .flatMap(holder -> transactions.messagesOf(holder).stream())
                .filter(message -> ScheduledGroup.of(message) == group);
        return Pages.byKey(Stream.concat(delivered, waiting), message -> message.id, afterId, limit);
    }

    private Copy copy(Rights rights, StoredMessage message, Optional<Address> origin) {
        return new Copy(
                message.id,
                Optional.ofNullable(MessageMatcher.groupOf(message)),
                switch (DeliveryStage.of(message)) {
                    case DELAYED -> MessageView.State.DELAYED;
                    case WAITING, WITHHELD -> MessageView.State.WAITING;
                    default -> MessageView.State.DELIVERED;
                },
                message.attempts(),
                origin.map(QueueNames::of),
                causeOf(rights, message, origin),
                message.extras().properties(),
                Objects.requireNonNullElse(scheduler.reader.contentOf(message), new byte[0]));
    }

    /** Many queues share a dead-letter queue, and an exception can say more of an application than its message does. */
    private Optional<FailureCause> causeOf(Rights rights, StoredMessage message, Optional<Address> origin) {
        FailureCauses causes = store.backlog.causes;
        return CauseViews.of(
                origin.isPresent() && manageRights.allows(rights, origin.get())
                        ? causes.of(message.id)
                        : causes.ownOf(message.id));
    }
}
