package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.protocol.Limits;
import org.jspecify.annotations.Nullable;

/** A group's waiting messages, oldest first. Lanes are what the heaps of ready work hold. */
final class Lane extends Heap.Member {
    final Group group;
    final View view;

    private @Nullable Entry head;
    private @Nullable Entry tail;

    /** The last message put back. The next one belongs near it, so a big rollback stays linear. */
    private @Nullable Entry finger;

    private int size;
    private int priority;

    /** Messages per priority, kept only once they differ. */
    private int @Nullable [] counts;

    Lane(Group group, View view) {
        this.group = group;
        this.view = view;
    }

    @Nullable
    Entry first() {
        return head;
    }

    /** The highest priority in the lane, then the age of its first message. */
    long rank() {
        return Entry.rank(priority, requireNonNull(head).id);
    }

    void add(Entry entry) {
        Entry before = tail;
        if (before != null && before.id > entry.id) {
            before = findBefore(entry.id);
            finger = entry;
        }
        Entry after = before == null ? head : before.next;
        join(before, entry);
        join(entry, after);
        if (counts == null && size > 0 && entry.priority != priority) {
            counts = new int[Limits.HIGHEST_PRIORITY + 1];
            counts[priority] = size;
        }
        if (counts != null) {
            counts[entry.priority]++;
        }
        priority = size++ == 0 ? entry.priority : Math.max(priority, entry.priority);
    }

    void remove(Entry entry) {
        join(entry.previous, entry.next);
        entry.previous = null;
        entry.next = null;
        if (finger == entry) {
            finger = null;
        }
        if (--size == 0) {
            counts = null;
        } else if (counts != null) {
            counts[entry.priority]--;
            while (counts[priority] == 0) {
                priority--;
            }
        }
    }

    private @Nullable Entry findBefore(long id) {
        Entry at = finger != null ? finger : head;
        while (at != null && at.id > id) {
            at = at.previous;
        }
        while (at != null && at.next != null && at.next.id < id) {
            at = at.next;
        }
        return at;
    }

    private void join(@Nullable Entry left, @Nullable Entry right) {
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
}
