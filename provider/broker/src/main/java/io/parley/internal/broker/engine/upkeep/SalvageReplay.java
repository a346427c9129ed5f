package io.parley.internal.broker.engine.upkeep;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.record.BranchChange;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.NewMessage;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.record.SavedMessage;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.broker.engine.state.PreparedBranches.PreparedBranch;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Replays a journal that has gaps, so that what is left may refer to what is lost. A message whose place is unknown
 * waits in a stand-in queue, where later records can still consume it, and is a dead letter if none does.
 */
public final class SalvageReplay {
    public static final String REASON = "its queue or dialog was lost to damage";
    static final Address UNKNOWN = new Address(Address.Kind.SUBSCRIPTION, "unknown");

    private final Store store;

    /** What stands in for the item of the checkpoint that was read last. */
    private final List<CheckpointItem> repaired = new ArrayList<>();

    /** The restorer counts the groups that it is told of, so after a lost part its numbers differ from those saved. */
    private final Map<Integer, Integer> numbers = new HashMap<>();

    private int named;

    SalvageReplay(Store store) {
        this.store = store;
    }

    /** Returns how many messages it has made dead letters. */
    long recover() {
        store.recover(this::repairItem, this::repairRecord);
        return deadLetterUnplaced();
    }

    /** Whether the queue only stands in for one that is lost. */
    static boolean isPlaceholder(Store store, StoredQueue queue) {
        return queue.isTransmission()
                ? store.remotes.find(queue.address.name()) == null
                : queue.address.kind() == Address.Kind.SUBSCRIPTION && store.topics.find(queue.address) == null;
    }

    private List<CheckpointItem> repairItem(CheckpointItem item) {
        repaired.clear();
        if (item instanceof CheckpointItem.GroupName name) {
            numbers.put(name.number(), name(name.queue(), name.id(), name.priority()));
        } else if (item instanceof CheckpointItem.State state) {
            repaired.add(new CheckpointItem.State(numberOf(state.group()), state.location()));
        } else if (item instanceof CheckpointItem.StateUse use) {
            repaired.add(new CheckpointItem.StateUse(numberOf(use.group()), use.atMillis()));
        } else if (item instanceof CheckpointItem.Retained retained) {
            repaired.add(new CheckpointItem.Retained(numberOf(retained.group()), retained.message()));
        } else if (item instanceof SavedMessage message) {
            repaired.add(repair(message));
        } else if (item instanceof CheckpointItem.Branch branch) {
            repaired.add(new CheckpointItem.Branch(repair(branch.prepared()), branch.stage(), branch.holding()));
        } else if (!(item instanceof CheckpointItem.FarBroker far) || store.dialogs.exists(far.dialog())) {
            repaired.add(item);
        }
        return repaired;
    }

    private int name(Address queue, @Nullable String id, int priority) {
        createIfMissing(queue);
        repaired.add(new CheckpointItem.GroupName(named, queue, id, priority));
        return named++;
    }

    /** A group whose name is lost is called by its number, which keeps its messages together and in order. */
    private int numberOf(int saved) {
        return numbers.computeIfAbsent(saved, number -> name(UNKNOWN, "unknown-" + number, 0));
    }

    private void createIfMissing(Address queue) {
        if (store.backlog.target(queue) == null) {
            store.backlog.create(queue, true, queue.name());
        }
    }

    private SavedMessage repair(SavedMessage message) {
        SavedMessage.Details details = message.details();
        SavedMessage.Part part = details == null ? null : details.part();
        if (part == null || part.source() != null) {
            return new SavedMessage(
                    message.id(), numberOf(message.group()), message.priority(), message.location(), details);
        }
        DialogHandle side = part.handle();
        long location = part.kind() == DialogMessageKind.APPLICATION ? message.location() : Location.NONE;
        return store.dialogs.find(side) != null
                ? message
                : new SavedMessage(message.id(), name(UNKNOWN, side.toString(), 0), message.priority(), location, null);
    }

    private List<Change> repairRecord(Change change) {
        if (change instanceof Change.Committed committed) {
            return List.of(new Change.Committed(committed.origin(), committed.baseId(), repair(committed.changes())));
        } else if (change instanceof BranchChange.Prepared prepared) {
            return List.of(repair(prepared));
        } else if (change instanceof RouteChange.Received received) {
            return List.of(received.with(repair(received.changes())));
        } else if (change instanceof Change.Subscribed terms) {
            // The end of an earlier one of that name may be lost.
            return List.of(new Change.Deleted(terms.queue(), null), terms);
        }
        return fits(change) ? List.of(change) : List.of();
    }

    /** A branch whose decision is lost stays in doubt. */
    private boolean fits(Change change) {
        if (change instanceof BranchChange step) {
            PreparedBranch branch = store.branches.find(step.id());
            return branch != null
                    && (branch.stage() == CheckpointItem.Branch.Stage.PREPARED)
                            == (step instanceof BranchChange.Decided);
        }
        return !(change instanceof Change.BrokerStep changed
                && changed.effect() instanceof Effect.OnDialog step
                && !store.dialogs.exists(step.handle().dialog()));
    }

    private BranchChange.Prepared repair(BranchChange.Prepared prepared) {
        return prepared.with(prepared.locks(), repair(prepared.changes()));
    }

    /** A dialog cannot begin without its services. What is then sent on it becomes dead letters, as it is applied. */
    private TransactionChanges repair(TransactionChanges changes) {
        for (Effect effect : changes.effects()) {
            if (effect instanceof NewMessage message) {
                createIfMissing(message.queue());
            }
        }
        changes.states().forEach(state -> createIfMissing(state.group().queue()));
        Set<DialogHandle> routed = new HashSet<>();
        for (Effect effect : changes.effects()) {
            if (effect instanceof Effect.TargetBrokerChosen chosen) {
                routed.add(chosen.handle());
            }
        }
        List<Effect> effects = changes.effects().stream()
                .filter(effect -> !(effect instanceof Effect.Begun begun)
                        || (isDeclared(begun.service())
                                && (isDeclared(begun.farService()) || routed.contains(begun.handle()))))
                .toList();
        return new TransactionChanges(changes.acknowledged(), effects, changes.states(), changes.ids());
    }

    private boolean isDeclared(String service) {
        return store.settings.catalog().service(service) != null;
    }

    private long deadLetterUnplaced() {
        Address deadLetters = Address.queue(QueuePolicy.DEFAULT.deadLetterQueue());
        long moved = 0;
        for (StoredMessage message = store.backlog.messageAfter(0);
                message != null;
                message = store.backlog.messageAfter(message.id)) {
            if (!isPlaceholder(store, message.queue())) {
                continue;
            }
            if (message.location() == Location.NONE) {
                // The broker's own word about a dialog that is gone.
                store.record(new Change.Dropped(message.id), Store.Durability.IN_MEMORY);
            } else {
                store.record(
                        new Change.DeadLettered(message.id, store.backlog.newId(), deadLetters, REASON),
                        Store.Durability.IN_MEMORY);
                moved++;
            }
        }
        return moved;
    }
}
