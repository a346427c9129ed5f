package io.parley.broker.engine;

import static java.util.Objects.requireNonNull;

import io.parley.broker.selector.Selector;
import io.parley.protocol.message.Headers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A queue as the consumers with one selector, or with none, see it: the work that is free, and who is waiting for
 * some. A selector is tried once when a message takes its place, so finding the next match scans nothing.
 */
final class View {
    final Queue queue;
    final @Nullable Selector selector;

    /** Free groups with messages. Nothing locked, delayed or parked is here, so nothing is ever scanned past. */
    final Heap<Lane> groups = new Heap<>();

    final Heap<Lane> ungrouped = new Heap<>();

    /** Longest waiting first. */
    final Set<Waiter> waiters = new LinkedHashSet<>();

    /** With a selector, the lanes of the groups that have a match. */
    private final Map<Group, Lane> lanes = new HashMap<>();

    /** The selector has been tried on the messages up to this id. See {@link Sifter}. */
    long triedThrough;

    /** Its next stretch has been arranged. */
    boolean sifting;

    int consumers;
    boolean onAgenda;
    boolean closed;

    View(Queue queue, @Nullable Selector selector) {
        this.queue = queue;
        this.selector = selector;
        this.triedThrough = selector == null || queue.messages == 0 ? Long.MAX_VALUE : 0;
    }

    boolean isComplete() {
        return triedThrough == Long.MAX_VALUE;
    }

    /** Whether no message that has yet to be tried can rank ahead of the matches so far. */
    boolean knowsWhatIsNext() {
        return isComplete() || queue.hasOnePriority();
    }

    boolean hasFreeWork() {
        return !groups.isEmpty() || !ungrouped.isEmpty();
    }

    /** Gives a waiting message a place here if the selector matches it. */
    void consider(Entry entry, Headers headers) {
        if (requireNonNull(selector).matches(headers)) {
            Lane lane = lanes.computeIfAbsent(entry.group, group -> group.addLane(this));
            Node.Match match = new Node.Match(entry, lane, entry.matches());
            entry.setMatches(match);
            lane.add(match);
            lane.reschedule();
        }
    }

    void remove(Node.Match match) {
        Lane lane = match.lane;
        lane.remove(match);
        lane.reschedule();
        if (lane.first() == null && lanes.remove(lane.group) != null) {
            lane.group.removeLane(lane);
        }
    }

    /** Takes every match out, so that a queue keeps nothing of the selectors that have come and gone. */
    void close() {
        closed = true;
        List<Entry> matched = new ArrayList<>();
        lanes.values().forEach(lane -> lane.collect(matched));
        for (Entry entry : matched) {
            entry.setMatches(without(entry.matches()));
        }
    }

    private Node.@Nullable Match without(Node.@Nullable Match first) {
        Node.Match kept = null;
        for (Node.Match match = first, sibling; match != null; match = sibling) {
            sibling = match.sibling;
            if (match.lane.view == this) {
                remove(match);
            } else {
                match.sibling = kept;
                kept = match;
            }
        }
        return kept;
    }
}
