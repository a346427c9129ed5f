package io.parley.internal.broker.engine.scheduling;

import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredGroup;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.DamagedPayload;
import io.parley.protocol.Text;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Parks the groups whose messages or state could not be read, so that everything else goes on. */
public final class DamagedGroups {
    /** Where a queue's damaged messages wait if they have no group, so that operators can name them. */
    public static final String SET_ASIDE = "parley:damaged";

    private static final Logger LOG = LoggerFactory.getLogger(DamagedGroups.class);

    private final Store store;
    private final HeldBackGroups heldBack;

    /** What could not be read, and has yet to park its group. */
    private final ArrayDeque<HeldBackGroups.Damaged> found = new ArrayDeque<>();

    /** A start verifies every batch since the last checkpoint began, so one must follow any damage that is found. */
    public boolean needsCheckpoint;

    DamagedGroups(Store store, HeldBackGroups heldBack) {
        this.store = store;
        this.heldBack = heldBack;
    }

    /** Damage is met in the middle of other work, so it is only noted there. With no message, it is the group's state. */
    public void note(StoredGroup group, @Nullable StoredMessage message, DamagedPayload cause) {
        found.add(new HeldBackGroups.Damaged(ScheduledGroup.of(group), message, cause.damage));
    }

    public boolean hasNew() {
        return !found.isEmpty();
    }

    public void parkAll() {
        for (HeldBackGroups.Damaged cause; (cause = found.poll()) != null; ) {
            park(cause);
        }
    }

    /** A message that is not waiting is found again when it is next read. */
    private void park(HeldBackGroups.Damaged cause) {
        StoredGroup stored = cause.group().stored;
        StoredMessage message = cause.message();
        // In a transmission queue, the forwarder finds the damage for itself.
        if (stored.queue.deleted()
                || stored.queue.isTransmission()
                || !(message == null ? stored.hasState() : DeliveryStage.WAITING.has(message))) {
            return;
        }
        if (message != null && !message.group().hasKey()) {
            store.record(new Change.SetAside(message.id, SET_ASIDE), Store.Durability.IN_MEMORY);
        }
        ScheduledGroup group = message == null ? cause.group() : ScheduledGroup.of(message);
        if (heldBack.damageOf(group) == null) {
            heldBack.parkAsDamaged(new HeldBackGroups.Damaged(group, message, cause.damage()));
            needsCheckpoint = true;
            LOG.error("Parked {}. {}", group.key(), explain(cause));
        }
    }

    /** Says what is wrong, and what an operator can do. */
    public static String explain(HeldBackGroups.Damaged cause) {
        StoredMessage message = cause.message();
        String where = " is damaged on disk (" + Text.escape(cause.damage().toString()) + "). ";
        return message == null
                ? "Its state" + where + "Delete the state, or restore a backup."
                : "Its message " + message.id + where + "Skip the message, which discards it, or restore a backup.";
    }
}
