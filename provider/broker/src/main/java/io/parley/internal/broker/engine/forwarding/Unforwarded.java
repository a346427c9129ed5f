package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;

/** Takes a message out of its transmission queue for good, and lets its sender know. */
final class Unforwarded {
    private final Store store;
    private final Timers timers;

    Unforwarded(Store store, Timers timers) {
        this.store = store;
        this.timers = timers;
    }

    /**
     * Makes a dead letter of a waiting message, and breaks off its dialog. The end of a dialog is merely dropped.
     *
     * @return false, having done nothing, if memory is too short
     */
    boolean giveUp(StoredMessage message, String reason) {
        Envelope envelope = requireNonNull(message.extras().envelope());
        if (!envelope.hasMessage()) {
            store.record(new Change.Dropped(message.id), Store.Durability.WRITTEN);
            return true;
        } else if (!store.memory.hasRoomToStore(0, true, 0)) {
            return false;
        }
        StoredDialog dialog = envelope instanceof Envelope.ToSide step
                ? store.dialogs.find(step.sender().dialog())
                : null;
        Address policyOwner =
                dialog == null ? envelope.origin() : dialog.localSide().queue().address;
        if (dialog != null && !dialog.isBrokenOff()) {
            breakOff(dialog, reason);
        }
        Address deadLetters = Address.queue(store.backlog.policyOf(policyOwner).deadLetterQueue());
        store.record(
                new Change.DeadLettered(message.id, store.backlog.newId(), deadLetters, reason),
                Store.Durability.SYNCED);
        return true;
    }

    void breakOff(StoredDialog dialog, String reason) {
        DialogError error = new DialogError(DialogError.NOT_FORWARDED, "The dialog was broken off: " + reason);
        store.record(
                new Change.BrokerStep(new Effect.BrokenOff(
                        dialog.localSide().handle(), error, store.backlog.newId(), timers.wallMillis())),
                Store.Durability.SYNCED);
    }
}
