package io.parley.internal.broker.engine.dialogs;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.GroupKey;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sides that the broker ended last. Plain JMS code may acknowledge a message, and so be ended, before it replies,
 * and that reply must not fail.
 */
public final class SelfEndedSides {
    private static final int MOST = 10_000;
    private static final int BUDGET_PARTS = 32;

    /** Where a reply would have gone. */
    private final Map<DialogHandle, GroupKey> farGroups = new LinkedHashMap<>();

    private final MemoryAccount memory;
    private long bytes;

    public SelfEndedSides(MemoryAccount memory) {
        this.memory = memory;
    }

    public void add(DialogSide side) {
        DialogSide far = side.far();
        if (!far.exists() && side.dialog.remote() == null) {
            return;
        }
        // The far side's group is not known here if it is on another broker.
        GroupKey group = (far.exists() ? far : side).groupKey();
        count(group, 1);
        count(farGroups.put(side.handle(), group), -1);
        while (farGroups.size() > MOST || bytes > memory.budgetBytes() / BUDGET_PARTS) {
            count(farGroups.remove(farGroups.keySet().iterator().next()), -1);
        }
    }

    @Nullable
    GroupKey farGroupOf(DialogHandle handle) {
        return farGroups.get(handle);
    }

    private void count(@Nullable GroupKey group, int sign) {
        long change = group == null ? 0 : sign * (HeapEstimates.NAME_BYTES + HeapEstimates.of(group.id()));
        bytes += change;
        memory.addStored(change);
    }
}
