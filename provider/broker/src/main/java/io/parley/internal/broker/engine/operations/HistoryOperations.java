package io.parley.internal.broker.engine.operations;

import io.parley.broker.management.ManagementException;
import io.parley.broker.management.Page;
import io.parley.broker.management.Progress;
import io.parley.internal.broker.engine.intake.Capacity;
import io.parley.internal.broker.engine.intake.EngineParts;
import io.parley.internal.broker.engine.intake.ResourceNeed;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.RetainedMessage;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.state.QueueHistory;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.internal.broker.engine.support.Pages;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.Limits;
import io.parley.internal.protocol.MalformedException;
import io.parley.internal.protocol.Packet;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.message.Body;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.message.MessageContent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists and replays what a queue retains of one group. Each step searches a stretch of the queue's history. */
public final class HistoryOperations {
    private static final String REPLAYED = "JMS_ParleyReplayed";
    private static final int SEARCHED_MESSAGES = 50_000;

    /** A step ends with the message that takes it past this size. */
    private static final int STEP_BYTES = 2 << 20;

    private final Store store;
    private final Capacity capacity;
    private final Placement placement;
    private final ManageRights manageRights;

    /** A message that cannot be read has no content. */
    public record Copy(long number, RetainedMessage message, byte[] content) {}

    /** Which messages to send again, by direction and number, and where. */
    public record Replay(@Nullable String group, boolean sent, long first, long last, Address target) {}

    HistoryOperations(EngineParts parts, ManageRights manageRights) {
        this.store = parts.store;
        this.capacity = parts.capacity;
        this.placement = parts.placement;
        this.manageRights = manageRights;
    }

    public Page<Copy> list(Address queue, @Nullable String group, @Nullable String after, int limit) {
        return search(manageRights.existing(queue).stored.history(), group, Pages.number(after), Long.MAX_VALUE, limit);
    }

    /** The cursor is the last number seen and the last of all, so that what is consumed meanwhile is not replayed in turn. */
    public Progress replay(Address queue, Replay replay, @Nullable String after) {
        QueueHistory history = manageRights.existing(queue).stored.history();
        if (!manageRights.isDurable(replay.target)) {
            throw new ManagementException(
                    ManagementException.Kind.CONFLICT,
                    "Queue " + replay.target + " does not outlast a restart, so nothing can be replayed to it");
        }
        long[] range = after != null
                ? Pages.pair(after)
                : new long[] {replay.first - 1, Math.min(replay.last, history == null ? 0 : history.end() - 1)};
        Page<Copy> page = search(history, replay.group, range[0], range[1], Page.LARGEST);
        List<Copy> wanted = page.items().stream()
                .filter(copy -> copy.message.wasSent() == replay.sent)
                .toList();
        List<MessageContent> messages = wanted.stream()
                .flatMap(copy -> Stream.ofNullable(asNewMessage(copy, replay)))
                .toList();
        capacity.checkForOperator(new ResourceNeed(
                wanted.stream()
                        .mapToLong(copy -> copy.content.length + Packet.OVERHEAD_BYTES)
                        .sum(),
                messages.stream()
                        .mapToLong(message -> HeapEstimates.ofCopy(replay.target.name(), groupOf(message.headers())))
                        .sum(),
                false));
        // A refusal must come before anything is recorded.
        List<Optional<String>> remotes = Operations.asOperator(() -> messages.stream()
                .map(message ->
                        Optional.ofNullable(placement.remoteFor(replay.target, groupOf(message.headers()), null)))
                .toList());
        for (int index = 0; index < messages.size(); index++) {
            send(messages.get(index), replay.target, remotes.get(index).orElse(null));
        }
        return new Progress(
                messages.size(), wanted.size() - messages.size(), page.next().map(next -> next + ":" + range[1]));
    }

    private Page<Copy> search(
            @Nullable QueueHistory history, @Nullable String group, long after, long last, int limit) {
        List<Copy> found = new ArrayList<>();
        if (history == null || after >= history.end()) {
            return new Page<>(found, Optional.empty());
        }
        long hash = RetainedMessage.hashOf(group);
        long start = Math.max(after + 1, history.first());
        long bytes = 0;
        for (long number = start; number < history.end() && number <= last; number++) {
            RetainedMessage message = history.get(number);
            boolean matches = message.groupHash() == hash;
            if (number - start >= SEARCHED_MESSAGES || (matches && (found.size() == limit || bytes > STEP_BYTES))) {
                return new Page<>(found, Optional.of(Long.toString(number - 1)));
            }
            if (matches) {
                found.add(new Copy(number, message, contentOf(message)));
                bytes += Location.bytes(message.location());
            }
        }
        return new Page<>(found, Optional.empty());
    }

    private byte[] contentOf(RetainedMessage message) {
        RetainedMessage.OnDialog dialog = message.dialog();
        if (dialog != null && dialog.kind() != DialogMessageKind.APPLICATION) {
            DialogError error = dialog.error();
            Map<String, @Nullable Object> properties = error == null
                    ? Map.of()
                    : Map.of(
                            DialogError.CODE_PROPERTY,
                            error.code(),
                            DialogError.DESCRIPTION_PROPERTY,
                            error.description());
            return new MessageContent(
                            new Headers(
                                    null,
                                    0,
                                    null,
                                    dialog.kind().type(),
                                    null,
                                    null,
                                    Catalog.DEFAULT_PRIORITY,
                                    true,
                                    0,
                                    0,
                                    properties),
                            Body.NONE)
                    .encode();
        }
        try {
            return message.location() == Location.NONE ? new byte[0] : store.payloads.get(message.location());
        } catch (DamagedPayload damaged) {
            return new byte[0];
        }
    }

    /** Returns null for a message that the broker made, or that cannot be read. */
    private static @Nullable MessageContent asNewMessage(Copy copy, Replay replay) {
        RetainedMessage.OnDialog dialog = copy.message.dialog();
        if (dialog != null && dialog.kind() != DialogMessageKind.APPLICATION) {
            return null;
        }
        MessageContent original;
        try {
            original = MessageContent.decode(copy.content);
        } catch (MalformedException unreadable) {
            return null;
        }
        Headers headers = original.headers();
        headers.properties().put(REPLAYED, true);
        if (replay.group != null && (!replay.sent || dialog != null)) {
            headers.properties().put("JMSXGroupID", replay.group);
        }
        return new MessageContent(
                new Headers(
                        headers.messageId(),
                        headers.timestamp(),
                        headers.correlationId(),
                        headers.type(),
                        replay.target.kind() == Address.Kind.QUEUE ? replay.target : headers.destination(),
                        dialog == null ? headers.replyTo() : null,
                        headers.priority(),
                        true,
                        0,
                        headers.deliveryTime(),
                        headers.properties()),
                original.body());
    }

    /** As for any send, an id of any type counts as its text, and an empty one as none. */
    private static @Nullable String groupOf(Headers headers) {
        String id = Objects.toString(headers.properties().get("JMSXGroupID"), "");
        return id.isEmpty() || id.length() > Limits.NAME_CHARACTERS ? null : id;
    }

    private void send(MessageContent message, Address queue, @Nullable String remote) {
        long id = store.backlog.newId();
        String group = groupOf(message.headers());
        int priority = message.headers().priority();
        long location = store.payloads.put(message.encode());
        Effect effect = remote == null
                ? new NewMessage(id, queue, group, priority, 0, 0, location, true, null)
                : new Effect.Routed(id, remote, new Envelope.ToQueue(queue, group), priority, 0, location);
        store.record(new Change.BrokerStep(effect), Store.Durability.SYNCED);
    }
}
