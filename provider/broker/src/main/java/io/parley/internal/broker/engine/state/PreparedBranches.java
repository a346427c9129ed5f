package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.BranchChange;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.CheckpointItem.Branch.Stage;
import io.parley.internal.broker.engine.record.TransactionChanges;
import io.parley.internal.protocol.BranchId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The XA branches that a restart must find, and what each record does to them. */
public final class PreparedBranches {
    private final Map<BranchId, PreparedBranch> branches = new LinkedHashMap<>();
    private final EffectApplier effects;
    private final RequestOutcomes outcomes;
    private Consumer<PreparedBranch> listener = branch -> {};

    PreparedBranches(EffectApplier effects, RequestOutcomes outcomes) {
        this.effects = effects;
        this.outcomes = outcomes;
    }

    /** The listener hears of each branch that is new or has changed. */
    public void setListener(Consumer<PreparedBranch> replacement) {
        listener = replacement;
    }

    public List<PreparedBranch> all() {
        return List.copyOf(branches.values());
    }

    public @Nullable PreparedBranch find(BranchId id) {
        return branches.get(id);
    }

    void add(CheckpointItem.Branch saved) {
        PreparedBranch branch = new PreparedBranch(saved);
        branches.put(saved.prepared().id(), branch);
        listener.accept(branch);
    }

    void decide(BranchChange.Decided decided) {
        PreparedBranch branch = requireNonNull(branches.get(decided.id()));
        if (decided.commit() && !branch.prepared.awaitsCompletion()) {
            effects.apply(branch.prepared.changes(), decided.baseId());
        }
        outcomes.note(decided.origin());
        branch.holding = decided.commit();
        Stage heuristic = decided.commit() ? Stage.HEURISTICALLY_COMMITTED : Stage.HEURISTICALLY_ROLLED_BACK;
        move(branch, decided.origin() == null ? heuristic : Stage.DONE);
    }

    void release(BranchChange.Released released) {
        PreparedBranch branch = requireNonNull(branches.get(released.id()));
        if (branch.prepared.awaitsCompletion()) {
            effects.apply(branch.prepared.changes(), released.baseId());
        }
        branch.holding = false;
        move(branch, branch.stage);
    }

    void dismiss(BranchChange.HeuristicForgotten dismissed) {
        move(requireNonNull(branches.get(dismissed.id())), Stage.DONE);
    }

    private void move(PreparedBranch branch, Stage stage) {
        branch.stage = stage;
        if (stage == Stage.DONE && !branch.holding) {
            branches.remove(branch.prepared.id());
        }
        listener.accept(branch);
    }

    /** An XA branch from its prepare until nobody needs to ask about it any more. */
    public static final class PreparedBranch {
        BranchChange.Prepared prepared;
        CheckpointItem.Branch.Stage stage;

        /** It has been committed and not yet released. */
        boolean holding;

        PreparedBranch(CheckpointItem.Branch saved) {
            this.prepared = saved.prepared();
            this.stage = saved.stage();
            this.holding = saved.holding();
        }

        public BranchChange.Prepared prepared() {
            return prepared;
        }

        public CheckpointItem.Branch.Stage stage() {
            return stage;
        }

        public boolean holding() {
            return holding;
        }

        /** Whether its changes may yet take effect. */
        public boolean isPending() {
            return stage == CheckpointItem.Branch.Stage.PREPARED || (holding && prepared.awaitsCompletion());
        }

        /** Lets the payloads of its changes move, or lets go of the changes if those have taken effect or never will. */
        public void relocate(UnaryOperator<TransactionChanges> move) {

            prepared = prepared.with(
                    prepared.locks(), isPending() ? move.apply(prepared.changes()) : TransactionChanges.EMPTY);
        }
    }
}
