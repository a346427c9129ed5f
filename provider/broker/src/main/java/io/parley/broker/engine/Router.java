package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.engine.record.StoredMessage;
import io.parley.protocol.Address;
import io.parley.protocol.Fault;
import io.parley.protocol.Limits;
import io.parley.protocol.Outgoing;
import io.parley.protocol.message.Headers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which queues a send reaches, and stores its content once for all of them. */
final class Router {
    private final Store store;
    private final Destinations destinations;
    private final List<Queue> targets = new ArrayList<>();

    Router(Store store, Destinations destinations) {
        this.store = store;
        this.destinations = destinations;
    }

    static void checkSize(byte @Nullable [] payload) {
        if (payload != null && payload.length > Limits.MESSAGE_BYTES) {
            throw new Refusal(Fault.LIMIT, payload.length + " bytes is over the limit of " + Limits.MESSAGE_BYTES);
        }
    }

    /** Refuses all of the sends, or routes all of them. */
    List<StoredMessage> route(Client sender, List<Outgoing> sends) {
        long recordBytes = 0;
        for (Outgoing send : sends) {
            checkSize(send.content());
            destinations.checkSendRight(sender, send.destination());
            recordBytes += recordBytes(send);
        }
        if (recordBytes > Limits.TRANSACTION_BYTES / 2) {
            throw new Refusal(Fault.LIMIT, "The transaction has too many messages, counting each subscription's copy");
        }
        List<StoredMessage> messages = new ArrayList<>(sends.size());
        long memoryBytes = 0;
        for (Outgoing send : sends) {
            findTargets(sender, send);
            boolean durable = send.persistent() && targets.stream().anyMatch(queue -> queue.durable);
            long wanted = memoryBytes + (long) send.content().length * targets.size();
            boolean inMemory = targets.isEmpty() || (!durable && store.contents.hasRoomFor(wanted));
            memoryBytes = inMemory ? wanted : memoryBytes;
            long position = inMemory ? 0 : store.contents.put(send.content());
            for (Queue queue : targets) {
                messages.add(new StoredMessage(
                        store.backlog.newId(),
                        queue.address,
                        send.group(),
                        send.priority(),
                        send.expirationMillis(),
                        send.dueMillis(),
                        position,
                        durable && queue.durable,
                        inMemory ? send.content() : null));
            }
        }
        return messages;
    }

    /** At most what the send adds to the commit's record, which must fit the journal. */
    private long recordBytes(Outgoing send) {
        long each = 48 + (send.group() == null ? 0 : 3L * send.group().length());
        long bytes = each + 3L * send.destination().name().length();
        if (send.destination().kind() == Address.Kind.TOPIC) {
            for (Subscription subscription : store.topics.subscribers(send.destination())) {
                bytes += each + 3L * subscription.queue.address.name().length();
            }
        }
        return bytes;
    }

    /** A temporary destination that has gone gets nothing: its reader's leaving must not fail the sender for ever. */
    private void findTargets(Client sender, Outgoing send) {
        targets.clear();
        Address address = send.destination();
        if (address.kind() == Address.Kind.QUEUE) {
            targets.add(store.backlog.queue(address));
        } else if (address.kind() == Address.Kind.TEMPORARY_QUEUE) {
            Queue queue = store.backlog.findQueue(address);
            if (queue != null) {
                targets.add(queue);
            }
        } else {
            Headers headers = null;
            for (Subscription subscription : store.topics.subscribers(address)) {
                if (subscription.selector != null && headers == null) {
                    headers = Contents.headersOf(send.content());
                }
                if (!subscription.ignores(sender)
                        && (subscription.selector == null || subscription.selector.matches(requireNonNull(headers)))) {
                    targets.add(subscription.queue);
                }
            }
        }
    }
}
