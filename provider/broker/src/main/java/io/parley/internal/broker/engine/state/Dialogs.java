package io.parley.internal.broker.engine.state;

import static io.parley.internal.protocol.DialogInfo.State.CONVERSING;
import static io.parley.internal.protocol.DialogInfo.State.ENDED;
import static io.parley.internal.protocol.DialogInfo.State.ERROR;
import static io.parley.internal.protocol.DialogInfo.State.FAR_SIDE_ENDED;
import static io.parley.internal.protocol.DialogInfo.State.STARTED;
import static java.util.Objects.requireNonNull;

import io.parley.broker.management.Page;
import io.parley.catalog.Contract;
import io.parley.catalog.Declaration;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.DialogMessageKind;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.engine.support.ShardedMap;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogError;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.contract.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The open dialogs, and what each recorded effect does to them. */
public final class Dialogs {
    private static final DialogError TOO_OLD =
            new DialogError(DialogError.LIFETIME_EXCEEDED, "The dialog's lifetime has run out");

    private static final DialogError GAP =
            new DialogError(DialogError.NOT_FORWARDED, "A message of the other side has not reached this broker");
    private static final DialogError BROKEN_OFF =
            new DialogError(DialogError.NOT_FORWARDED, "The other side's broker has broken off the dialog");

    private final Catalog catalog;
    private final RemoteBrokers remotes;
    private final IncrementalSet<StoredDialog> all = new IncrementalSet<>();

    private final ShardedMap<UUID, StoredDialog> dialogs = new ShardedMap<>();

    /** How many dialogs each service and each contract has. */
    private final Map<String, Integer> byService = new HashMap<>();

    private final Map<String, Integer> byContract = new HashMap<>();

    private final Backlog backlog;
    private long lastAlarm;

    Dialogs(Backlog backlog, Catalog catalog, RemoteBrokers remotes) {
        this.remotes = remotes;
        this.catalog = catalog;
        this.backlog = backlog;
    }

    /** Starts to go through all of them. */
    public IncrementalSet<StoredDialog>.Round beginRound() {
        return all.beginRound();
    }

    public boolean exists(UUID id) {
        return dialogs.get(id) != null;
    }

    public @Nullable StoredDialog find(UUID id) {
        return dialogs.get(id);
    }

    public Page<StoredDialog> page(@Nullable String after, int limit, Predicate<StoredDialog> wanted) {
        return dialogs.page(after, limit, UUID::fromString, wanted);
    }

    /** A dialog of which neither side has been made yet. */
    StoredDialog create(UUID id, String contract, Service from, Service to) {
        // One copy of each contract's name serves all its dialogs.
        StoredDialog dialog = new StoredDialog(id, contract.intern(), from, to);
        dialogs.put(id, dialog);
        all.add(dialog);
        count(dialog, 1);
        return dialog;
    }

    /** How many dialogs use the declaration, which is 0 unless it is a service or a contract. */
    public int countUsing(Declaration declaration) {
        Map<String, Integer> counts =
                declaration instanceof Service ? byService : declaration instanceof Contract ? byContract : Map.of();
        return counts.getOrDefault(declaration.name(), 0);
    }

    /** The properties of a timer's message are now at that location. */
    public void relocate(StoredDialog.Alarm timer, long location) {
        backlog.payloads.replace(timer.location, location);
        timer.location = location;
    }

    /** That side, if it is open. */
    public @Nullable DialogSide find(DialogHandle handle) {
        StoredDialog dialog = dialogs.get(handle.dialog());
        DialogSide side = dialog == null ? null : handle.initiator() ? dialog.initiator : dialog.target;
        return side != null && side.isOpen() ? side : null;
    }

    /** The open sides in a group, oldest first unless there are more than the limit. */
    public List<DialogSide> of(StoredQueue queue, String group, int limit) {
        if (queue.openSides == 0) {
            return List.of();
        }
        List<DialogSide> openSides = new ArrayList<>();
        for (DialogSide at = queue.chosenGroups.get(group); at != null && openSides.size() < limit; at = at.next) {
            openSides.add(at);
        }
        DialogHandle handle = DialogHandle.parse(group);
        DialogSide namedSide = handle == null ? null : find(handle);
        if (namedSide != null && namedSide.queue == queue && namedSide.chosenGroup == null) {
            openSides.add(namedSide);
        }
        Collections.reverse(openSides);
        return openSides;
    }

    /** An effect on a side that has ended in the meantime does nothing. */
    void apply(Effect.OnDialog effect, long baseId) {
        StoredDialog changed =
                backlog.checkpoint == null ? null : dialogs.get(effect.handle().dialog());
        if (backlog.checkpoint != null && changed != null) {
            backlog.checkpoint.beforeChange(changed);
        }
        DialogSide side = find(effect.handle());
        if (effect instanceof Effect.Begun begun) {
            begin(begun);
        } else if (effect instanceof Effect.AlarmFired fired && fired.lifetime()) {
            expire(requireNonNull(dialogs.get(fired.handle().dialog())), fired);
        } else if (effect instanceof Effect.Arrived arrived) {
            arrive(arrived, baseId + arrived.id());
        } else if (effect instanceof Effect.BrokenOff broken) {
            breakOff(
                    requireNonNull(dialogs.get(broken.handle().dialog())).localSide(),
                    broken.error(),
                    broken.id(),
                    broken.atMillis());
        } else if (side == null) {
            return;
        } else if (effect instanceof Effect.Sent sent) {
            send(side, baseId + sent.id(), sent.location());
        } else if (effect instanceof Effect.Ended ended) {
            end(side, ended, baseId + ended.id());
        } else if (effect instanceof Effect.Moved moved) {
            StoredMessage lastFailed = side.first == null ? null : side.first.group.lastFailed;
            if (lastFailed != null && lastFailed.side() == side) {
                backlog.resumeIfHeldBy(lastFailed);
            }
            regroup(side, moved.group());
        } else if (effect instanceof Effect.TimerSet set) {
            cancelTimer(side);
            side.timer = set.atMillis() == 0 ? null : setAlarm(set.atMillis(), lastAlarm + 1, side, false);
        } else if (effect instanceof Effect.TimerContentSet content) {
            if (side.timer != null) {
                relocate(side.timer, content.location());
            }
        } else if (effect instanceof Effect.TargetGroupChosen chosen) {
            if (side.far().isUnmade()) {
                side.far().choose(chosen.group(), backlog.memory);
            }
        } else if (effect instanceof Effect.TargetBrokerChosen chosen) {
            if (side.far().isUnmade()) {
                setRemote(side.dialog, chosen.remote());
            }
        } else if (effect instanceof Effect.AlarmFired fired) {
            long location = side.timer == null ? Location.NONE : side.timer.location;
            cancelTimer(side);
            deliver(new DialogPart(side, DialogMessageKind.TIMER, fired.atMillis(), null), fired.id(), location);
        } else {
            throw new IllegalStateException("Nothing applies " + effect);
        }
    }

    /** Counts a dialog in (+1) or out (-1). */
    private void count(StoredDialog dialog, int sign) {

        dialog.use(sign, backlog.memory);
        byContract.merge(dialog.contract, sign, Dialogs::sumOrNone);
        byService.merge(dialog.initiator.service.name(), sign, Dialogs::sumOrNone);
        if (!dialog.target.service.name().equals(dialog.initiator.service.name())) {
            byService.merge(dialog.target.service.name(), sign, Dialogs::sumOrNone);
        }
    }

    private static @Nullable Integer sumOrNone(int had, int more) {
        return had + more == 0 ? null : had + more;
    }

    /** Puts a side and its messages, in their order, in another group of its queue. */
    private void regroup(DialogSide side, String group) {
        backlog.listener.beforeMove(side);
        leaveGroup(side);
        joinGroup(side, group);
        if (side.first == null) {
            return;
        }
        StoredGroup source = side.first.group;
        StoredGroup target = side.queue().group(group);
        for (StoredMessage message = side.first; message != null; message = message.part().next) {
            backlog.transfer(message, target);
        }
        backlog.listener.onGroupChanged(source);
        backlog.listener.onGroupChanged(target);
    }

    private void begin(Effect.Begun begun) {
        // The same handle can have been used while this waited in an XA branch.
        if (exists(begun.handle().dialog())) {
            return;
        }
        StoredDialog dialog = create(
                begun.handle().dialog(),
                begun.contract(),
                requireNonNull(catalog.service(begun.service())),
                serviceOrStandIn(begun.farService()));
        open(dialog.initiator, begun.group().queue());
        joinGroup(dialog.initiator, begun.group().id());
        if (begun.expiryMillis() != 0) {
            dialog.lifetime = setAlarm(begun.expiryMillis(), lastAlarm + 1, dialog.initiator, true);
        }
    }

    private void open(DialogSide side, Address queue) {
        side.queue = backlog.queue(queue);
        side.queue.openSides++;
        side.priority = (byte) catalog.priorityOf(
                side.dialog.contract, side.service.name(), side.far().service.name());
    }

    /** What a side does goes to the transmission queue, or straight to the far side if that is here too. */
    private void send(DialogSide sender, long id, long location) {
        StoredDialog dialog = sender.dialog;
        if (sender.state == STARTED) {
            sender.state = CONVERSING;
        }
        if (dialog.remote == null) {
            receive(sender.far(), id, location);
        } else if (dialog.expired || dialog.isBrokenOff()) {
            // As a late message of its own side, it becomes a dead letter by that side's policy.
            DialogPart part = new DialogPart(sender, DialogMessageKind.APPLICATION, 0, 0, null);
            part.late = true;
            deliver(part, id, location);
        } else {
            transmit(sender, Envelope.Step.MESSAGE, null, id, location);
        }
    }

    private void end(DialogSide side, Effect.Ended ended, long id) {
        StoredDialog dialog = side.dialog;
        close(side);
        if (dialog.remote == null) {
            receiveEnd(side.far(), ended, id);
        } else if (side.far().state != STARTED && remotes.find(dialog.remote) != null) {
            DialogError error = ended.error() == null && dialog.isBrokenOff() ? BROKEN_OFF : ended.error();
            boolean silent = error == null && (ended.silent() || dialog.expired);
            transmit(side, silent ? Envelope.Step.SILENT_END : Envelope.Step.END, error, id, ended.location());
        }
        forgetIfOver(dialog);
    }

    private void transmit(DialogSide sender, Envelope.Step step, @Nullable DialogError error, long id, long location) {
        StoredDialog dialog = sender.dialog;
        DialogSide far = sender.far();
        DialogOpening opening = null;
        if (far.state == STARTED) {
            long expiry = dialog.lifetime == null ? 0 : dialog.lifetime.atMillis;
            opening = new DialogOpening(
                    sender.service.name(), far.service.name(), dialog.contract, far.chosenGroup, expiry);
            setFarState(far, CONVERSING);
        }
        Envelope envelope = new Envelope.ToSide(sender.handle(), step, far.nextSequence(), error, opening);
        remotes.transmit(requireNonNull(dialog.remote), envelope, id, sender.priority, 0, location);
    }

    private void arrive(Effect.Arrived arrived, long id) {
        Envelope.ToSide envelope = arrived.envelope();
        DialogOpening opening = envelope.opening();
        StoredDialog dialog = opening == null ? dialogs.get(arrived.handle().dialog()) : accept(arrived, opening);
        if (dialog == null) {
            return;
        }
        DialogSide side = arrived.handle().initiator() ? dialog.initiator : dialog.target;
        if (side.isListening() && envelope.sequence() != side.expectedSequence()) {
            breakOff(side, envelope.error() == null ? GAP : envelope.error(), id, arrived.atMillis());
        }
        if (envelope.hasMessage()) {
            receive(side, id + 1, arrived.location());
        } else if (!dialog.isBrokenOff()) {
            boolean silent = envelope.step() == Envelope.Step.SILENT_END;
            setFarState(side.far(), ENDED);
            receiveEnd(
                    side,
                    new Effect.Ended(
                            envelope.sender(), envelope.error(), silent, 0, arrived.atMillis(), arrived.location()),
                    id + 1);
            forgetIfOver(dialog);
        }
    }

    /** Makes the target's side of a dialog that began on another broker. */
    private StoredDialog accept(Effect.Arrived first, DialogOpening opening) {
        StoredDialog dialog = create(
                first.handle().dialog(),
                opening.contract(),
                serviceOrStandIn(opening.initiator()),
                serviceOrStandIn(opening.target()));
        if (opening.group() != null) {
            dialog.target.choose(opening.group(), backlog.memory);
        }
        openTarget(dialog.target);
        dialog.initiator.state = CONVERSING;
        setRemote(dialog, first.remote());
        if (opening.lifetimeMillis() != 0) {
            dialog.lifetime = setAlarm(opening.lifetimeMillis(), lastAlarm + 1, dialog.target, true);
        }
        return dialog;
    }

    /** A service on another broker need not be declared here. */
    private Service serviceOrStandIn(String name) {
        Service declared = catalog.service(name);
        return declared != null ? declared : Service.named(name);
    }

    private void openTarget(DialogSide target) {
        open(target, Address.queue(target.service.queue()));
        if (target.chosenGroup != null) {
            joinGroup(target, target.chosenGroup);
        }
        target.state = CONVERSING;
        if (target.dialog.expired) {
            close(target);
        }
    }

    private void receive(DialogSide receiver, long id, long location) {
        if (receiver.queue == null) {
            openTarget(receiver);
        }
        DialogPart part = new DialogPart(receiver, DialogMessageKind.APPLICATION, 0, null);
        part.late = receiver.dialog.expired || receiver.dialog.isBrokenOff();
        deliver(part, id, location);
    }

    private void receiveEnd(DialogSide receiver, Effect.Ended ended, long id) {
        // After a lifetime's Error, there is nothing more to say.
        boolean listening = receiver.isOpen() && !receiver.dialog.expired;
        if (!ended.silent() && listening) {
            receiver.state = ended.error() == null ? FAR_SIDE_ENDED : ERROR;
        }
        if (ended.error() != null && receiver.queue != null) {
            DialogPart part = new DialogPart(receiver, DialogMessageKind.ERROR, ended.atMillis(), ended.error());
            part.late = receiver.dialog.expired;
            deliver(part, id, ended.location());
        } else if (!ended.silent() && listening && !receiver.service.selfEnding()) {
            deliver(new DialogPart(receiver, DialogMessageKind.END, ended.atMillis(), null), id, ended.location());
        }
        backlog.listener.onSideChanged(receiver);
    }

    /** From here on, nothing more is expected of the other broker, and only the side's end is sent there. */
    private void breakOff(DialogSide side, DialogError error, long id, long atMillis) {
        leaveRemote(side.dialog);
        setFarState(side.far(), ERROR);
        if (side.isListening()) {
            side.state = ERROR;
            deliver(new DialogPart(side, DialogMessageKind.ERROR, atMillis, error), id, Location.NONE);
        }
        forgetIfOver(side.dialog);
    }

    /** Once a side on another broker has left its first state, the group that was chosen for it is of no more use here. */
    private void setFarState(DialogSide far, DialogInfo.State state) {
        far.state = state;
        if (far.chosenGroup != null) {
            far.choose(far.handle().toString(), backlog.memory);
        }
    }

    /** Says which broker has the side that is not here, or with null that both will be. */
    void setRemote(StoredDialog dialog, @Nullable String remote) {
        long before = dialog.farSideBytes();
        leaveRemote(dialog);
        dialog.remote = remote;
        if (remote != null && !dialog.isBrokenOff()) {
            remotes.get(remote).dialogs.put(dialog.id, dialog);
        }
        backlog.memory.addIndex(dialog.farSideBytes() - before);
    }

    private void leaveRemote(StoredDialog dialog) {
        RemoteBrokers.Remote remote = dialog.remote == null ? null : remotes.find(dialog.remote);
        if (remote != null) {
            remote.dialogs.remove(dialog.id, dialog);
        }
    }

    private void forgetIfOver(StoredDialog dialog) {
        if (dialog.isOver()) {
            cancelAlarm(dialog.lifetime);
            leaveRemote(dialog);
            dialogs.remove(dialog.id, dialog);
            all.remove(dialog);
            count(dialog, -1);
        }
    }

    private void close(DialogSide side) {
        cancelTimer(side);
        leaveGroup(side);
        side.state = ENDED;

        side.queue().openSides--;
        backlog.listener.onEnded(side);
    }

    /** A side that has already been told of the other's end or error has had its last message. */
    private void expire(StoredDialog dialog, Effect.AlarmFired fired) {
        cancelAlarm(dialog.lifetime);
        dialog.lifetime = null;
        dialog.expired = true;
        long id = fired.id();
        for (DialogSide side : List.of(dialog.initiator, dialog.target)) {
            if (side.isListening()) {
                side.state = ERROR;
                deliver(new DialogPart(side, DialogMessageKind.ERROR, fired.atMillis(), TOO_OLD), id++, 0);
            }
        }
    }

    StoredDialog.Alarm setAlarm(long atMillis, long order, DialogSide side, boolean lifetime) {
        StoredDialog.Alarm alarm = new StoredDialog.Alarm(atMillis, order, side, lifetime);
        lastAlarm = Math.max(lastAlarm, order);
        backlog.memory.addIndex(alarm.heapBytes());
        backlog.listener.onAlarmSet(alarm);
        return alarm;
    }

    private void cancelAlarm(StoredDialog.@Nullable Alarm alarm) {
        if (alarm != null) {
            backlog.memory.addIndex(-alarm.heapBytes());
            relocate(alarm, Location.NONE);
            backlog.listener.onAlarmCancelled(alarm);
        }
    }

    private void cancelTimer(DialogSide side) {
        cancelAlarm(side.timer);
        side.timer = null;
        StoredMessage fired = side.timerMessage;
        if (fired != null) {
            side.timerMessage = null;
            fired.part().late = true;
            backlog.listener.onWithdrawn(fired);
        }
    }

    private void deliver(DialogPart part, long id, long location) {
        DialogSide receiver = part.side;
        if (receiver.queue().deleted) {
            // Its side has ended, and the message still has to become a dead letter.
            receiver.queue = backlog.queue(receiver.queue().address);
        }
        backlog.add(new StoredMessage(
                id, receiver.group(), receiver.priority, location, true, StoredMessage.Extras.of(part)));
    }

    static void joinGroup(DialogSide side, String group) {
        side.choose(group, side.queue().memory);
        if (side.chosenGroup != null) {
            side.next = side.queue().chosenGroups.get(group);
            side.queue().chosenGroups.put(group, side);
            if (side.next != null) {
                side.next.previous = side;
                side.joined = side.next.joined + 1;
                side.chosenGroup = side.next.chosenGroup;
            }
        }
    }

    /** The side still knows its group's id, which what is sent to it after its end is filed under. */
    private static void leaveGroup(DialogSide side) {
        if (side.chosenGroup == null) {
            return;
        }
        if (side.next != null) {
            side.next.previous = side.previous;
        }
        if (side.previous != null) {
            side.previous.next = side.next;
        } else if (side.next != null) {
            side.queue().chosenGroups.put(side.chosenGroup, side.next);
        } else {
            side.queue().chosenGroups.remove(side.chosenGroup, side);
        }
        side.previous = null;
        side.next = null;
    }
}
