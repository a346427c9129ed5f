package io.parley.internal.broker.engine.upkeep;

import io.parley.internal.broker.engine.record.SavedDialog;
import io.parley.internal.broker.engine.record.SavedMessage;
import io.parley.internal.broker.engine.scheduling.HeldBackGroups;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.state.DialogPart;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Describes dialogs and messages as a restart must find them. */
final class CheckpointItemBuilder {
    private final Timers timers;

    private final HeldBackGroups heldBack;

    private final Store store;

    CheckpointItemBuilder(Scheduler scheduler) {
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.heldBack = scheduler.heldBack;
    }

    SavedDialog of(StoredDialog dialog) {
        return new SavedDialog(
                dialog.id,
                dialog.contract,
                of(dialog.initiator),
                of(dialog.target),
                of(dialog.lifetime()),
                dialog.expired());
    }

    SavedMessage of(StoredMessage message, int groupNumber) {
        return new SavedMessage(
                message.id,
                groupNumber,
                message.priority,
                message.location(),
                message.isPlain() ? null : detailsOf(message));
    }

    private static SavedDialog.Side of(DialogSide side) {
        GroupKey group = side.exists() ? side.groupKey() : side.chosenGroupKey();
        return new SavedDialog.Side(
                side.service,
                group,
                side.joined(),
                side.state(),
                side.priority(),
                side.sequence(),
                of(side.timer()),
                side.hasTimerMessage());
    }

    private static SavedDialog.@Nullable Alarm of(StoredDialog.@Nullable Alarm alarm) {
        return alarm == null ? null : new SavedDialog.Alarm(alarm.atMillis, alarm.order);
    }

    private SavedMessage.Details detailsOf(StoredMessage message) {
        StoredMessage.Extras extras = message.extras();
        DialogPart part = extras.part();
        return new SavedMessage.Details(
                extras.expirationMillis(),
                extras.dueMillis(),
                extras.properties(),
                message.deliveries(),
                message.attempts(),
                message.isSuspect(),
                (message.isSuspect() || !message.group().hasKey()) && store.settings.storesBackoffOf(message)
                        ? blameOf(message)
                        : null,
                part == null ? null : of(part),
                extras.nextPlace());
    }

    private SavedMessage.@Nullable Blame blameOf(StoredMessage message) {
        ScheduledGroup group = ScheduledGroup.of(message.group());
        if (group.hasKey() ? group.stored.lastFailed() != message : !group.isDelayed()) {
            return null;
        }
        if (heldBack.damageOf(group) != null) {
            return new SavedMessage.Blame(0, 0, false);
        }
        long delayMillis = group.isDelayed() ? TimeUnit.NANOSECONDS.toMillis(heldBack.nanosUntilRetry(group)) + 1 : 0;
        return new SavedMessage.Blame(timers.wallMillis() + delayMillis, delayMillis, group.stored.parked());
    }

    private SavedMessage.Part of(DialogPart part) {
        DialogSide side = part.side;
        SavedMessage.Source source = part.detached() || !side.isOpen()
                ? new SavedMessage.Source(
                        side.service.name(),
                        side.dialog.contract,
                        side.queue().address,
                        part.detached(),
                        store.settings.featureLevel() < FeatureLevel.SAGAS
                                ? null
                                : side.far().service.name())
                : null;
        return new SavedMessage.Part(
                side.handle(), part.kind, part.sequence, part.atMillis, part.error, part.late(), source);
    }
}
