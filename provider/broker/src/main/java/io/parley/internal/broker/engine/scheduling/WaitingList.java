package io.parley.internal.broker.engine.scheduling;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Heap;
import io.parley.internal.broker.engine.support.WaitingListNode;
import io.parley.internal.protocol.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A group's waiting messages as one view sees them, oldest first. These lists are what the heaps of ready work hold. */
public final class WaitingList extends Heap.Member {
    public final ScheduledGroup group;
    public final QueueView view;

    private @Nullable WaitingListNode head;
    private @Nullable WaitingListNode tail;

    /** Where a message was last put back, or taken from behind the head. The next to be put back usually belongs near it. */
    private @Nullable WaitingListNode lastChanged;

    private int size;

    /** Messages per priority, kept only once they differ. */
    private int @Nullable [] counts;

    /** A message's place in the waiting list of a selector that it matches. In its group's main waiting list, a message is its own node. */
    static final class Match extends WaitingListNode {
        final StoredMessage message;
        final WaitingList waitingList;

        @Nullable
        Match sibling;

        Match(StoredMessage message, WaitingList waitingList, @Nullable Match sibling) {
            this.message = message;
            this.waitingList = waitingList;
            this.sibling = sibling;
        }
    }

    WaitingList(ScheduledGroup group, QueueView view) {
        this.group = group;
        this.view = view;
    }

    @Nullable
    public StoredMessage first() {
        return head == null ? null : messageOf(head);
    }

    public int size() {
        return size;
    }

    /** The highest priority in the waiting list, then the age of its first message or of its group's last turn. */
    public long rank() {
        StoredMessage first = requireNonNull(first());
        return StoredMessage.rank(
                counts == null ? first.priority : highestPriority(counts), Math.max(first.id, group.lastTurn));
    }

    private static int highestPriority(int[] counts) {
        int priority = Limits.HIGHEST_PRIORITY;
        while (counts[priority] == 0) {
            priority--;
        }
        return priority;
    }

    void collect(List<StoredMessage> messages) {
        for (WaitingListNode node = head; node != null; node = node.next) {
            messages.add(messageOf(node));
        }
    }

    /** Puts the waiting list where its messages can be found: with the free work, with its holder's or its sticky consumer's, or nowhere. */
    void reschedule() {
        if (group.delayed && this == group.waitingList) {
            // It stays in the heap of back-offs.
            return;
        }
        LockHolder holder = group.holder();
        QueueConsumer owner = group.queue.ownerOf(group);
        if (head == null || group.delayed || group.withheld || view.closed) {
            leaveHeap();
        } else if (owner != null && owner.canTakeFrom(holder)) {
            owner.schedule(this);
        } else if (holder != null) {
            holder.ready(view).put(this, rank());
        } else {
            (group.hasKey() ? view.groups : view.ungrouped).put(this, rank());
            group.queue.wakeups.offerWork(view);
        }
        group.queue.resumeTimersIfNoGroupIsFree();
    }

    void add(WaitingListNode node) {
        StoredMessage message = messageOf(node);
        countPriority(message);
        size++;
        WaitingListNode before = tail;
        if (before != null && messageOf(before).id > message.id) {
            before = findBefore(message.id);
            lastChanged = node;
        }
        WaitingListNode after = before == null ? head : before.next;
        join(before, node);
        join(node, after);
    }

    private void countPriority(StoredMessage added) {
        StoredMessage first = first();
        if (counts == null && first != null && added.priority != first.priority) {
            counts = new int[Limits.HIGHEST_PRIORITY + 1];
            group.queue.memory.addIndex(HeapEstimates.PRIORITIES_BYTES);
            counts[first.priority] = size;
        }
        if (counts != null) {
            counts[added.priority]++;
        }
    }

    void remove(WaitingListNode node) {
        if (node.previous != null || lastChanged == node) {
            lastChanged = node.previous;
        }
        join(node.previous, node.next);
        node.previous = null;
        node.next = null;
        if (--size == 0 && counts != null) {
            counts = null;
            group.queue.memory.addIndex(-HeapEstimates.PRIORITIES_BYTES);
        } else if (counts != null) {
            counts[messageOf(node).priority]--;
        }
    }

    /** Searches from the head too, since one consumer may be there while a selector takes from deep in the list. */
    private @Nullable WaitingListNode findBefore(long id) {
        WaitingListNode at = lastChanged != null ? lastChanged : head;
        for (WaitingListNode front = head; at != null && messageOf(at).id > id; front = front.next) {
            if (messageOf(requireNonNull(front)).id > id) {
                return front.previous;
            }
            at = at.previous;
        }
        while (at != null && at.next != null && messageOf(at.next).id < id) {
            at = at.next;
        }
        return at;
    }

    private void join(@Nullable WaitingListNode left, @Nullable WaitingListNode right) {
        if (left == null) {
            head = right;
        } else {
            left.next = right;
        }
        if (right == null) {
            tail = left;
        } else {
            right.previous = left;
        }
    }

    private static StoredMessage messageOf(WaitingListNode node) {
        return node instanceof Match match ? match.message : (StoredMessage) node;
    }
}
