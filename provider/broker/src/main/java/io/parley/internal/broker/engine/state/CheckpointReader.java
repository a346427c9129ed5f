package io.parley.internal.broker.engine.state;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Service;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.ReportedFailure;
import io.parley.internal.broker.engine.record.SavedDialog;
import io.parley.internal.broker.engine.record.SavedMessage;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.request.FailureReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rebuilds the recorded state from the items of a checkpoint. */
public final class CheckpointReader {
    private final Backlog backlog;
    private final Dialogs dialogs;
    private final RequestOutcomes outcomes;
    private final KnownIds knownIds;
    private final Histories histories;
    private final PreparedBranches branches;
    private final RecordApplier applier;
    private final List<StoredGroup> groups = new ArrayList<>();
    private final List<DialogSide> inChosenGroups = new ArrayList<>();
    private final List<CheckpointItem.Branch> savedBranches = new ArrayList<>();
    private final Map<Service, Service> services = new HashMap<>();

    /** An ended side still names its queue, which may have been deleted since. */
    private final Set<StoredQueue> ofEndedSides = new HashSet<>();

    /** The messages of one side that has ended share what stands in for it. */
    private final Map<EndedSide, DialogSide> placeholders = new HashMap<>();

    private Map<Long, String> causeTexts = new HashMap<>();

    /** By the ids of messages that are still to come. */
    private Map<Long, ReportedFailure> causes = new HashMap<>();

    private boolean unfinished;

    private record EndedSide(DialogHandle handle, SavedMessage.Source source) {}

    CheckpointReader(
            Backlog backlog,
            Dialogs dialogs,
            RequestOutcomes outcomes,
            KnownIds knownIds,
            Histories histories,
            PreparedBranches branches,
            RecordApplier applier) {
        this.backlog = backlog;
        this.dialogs = dialogs;
        this.outcomes = outcomes;
        this.knownIds = knownIds;
        this.histories = histories;
        this.branches = branches;
        this.applier = applier;
    }

    void restore(CheckpointItem item) {
        unfinished = true;
        if (item instanceof SavedMessage message) {
            restoreMessage(message);
            ReportedFailure failure = causes.isEmpty() ? null : causes.remove(message.id());
            if (failure != null) {
                applier.apply(new Change.FailureReported(message.id(), failure));
            }
        } else if (item instanceof CheckpointItem.GroupName name) {
            groups.add(requireNonNull(backlog.target(name.queue())).groupFor(name.id(), name.priority()));
        } else if (item instanceof CheckpointItem.State state) {
            backlog.setState(groups.get(state.group()), state.location(), 0);
        } else if (item instanceof CheckpointItem.StateUse use) {
            backlog.noteUse(groups.get(use.group()), use.atMillis());
        } else if (item instanceof CheckpointItem.Retained retained) {
            histories.add(groups.get(retained.group()).queue, retained.message());
        } else if (item instanceof CheckpointItem.DeduplicationId id) {
            knownIds.add(new KnownIds.KnownId(id.digest(), id.untilMillis()));
        } else if (item instanceof CheckpointItem.CauseText text) {
            causeTexts.put(text.number(), text.text());
        } else if (item instanceof CheckpointItem.Cause cause) {
            restoreCause(cause);
        } else if (item instanceof SavedDialog dialog) {
            restoreDialog(dialog);
        } else if (item instanceof CheckpointItem.TimerContent content) {
            dialogs.apply(new Effect.TimerContentSet(content.handle(), content.location()), 0);
        } else if (item instanceof CheckpointItem.FarBroker far) {
            dialogs.setRemote(requireNonNull(dialogs.find(far.dialog())), far.remote());
        } else if (item instanceof CheckpointItem.Branch branch) {
            savedBranches.add(branch);
        } else if (item instanceof CheckpointItem.Setting setting) {
            applier.apply(setting.change());
        } else if (item instanceof CheckpointItem.Summary summary) {
            backlog.retireIds(summary.lastId());
            summary.outcomes().forEach(outcomes::note);
        } else {
            throw new IllegalStateException("Nothing restores " + item);
        }
    }

    /** Does what needs the whole checkpoint. A second call does nothing. */
    void finish() {
        if (!unfinished) {
            return;
        }
        unfinished = false;
        inChosenGroups.sort(Comparator.comparingLong(side -> side.joined));
        inChosenGroups.forEach(side -> Dialogs.joinGroup(side, side.groupId()));
        inChosenGroups.clear();
        savedBranches.forEach(branches::add);
        savedBranches.clear();
        // A group may have been named for a message that then left.
        groups.stream().filter(group -> group.messages == 0).forEach(backlog.listener::onGroupChanged);
        groups.clear();
        placeholders.clear();
        causeTexts = new HashMap<>();
        causes = new HashMap<>();
        ofEndedSides.forEach(backlog::forgetIfEmpty);
        ofEndedSides.clear();
    }

    /** A salvage may have lost a text. */
    private void restoreCause(CheckpointItem.Cause saved) {
        List<String> texts = saved.texts().stream()
                .map(number -> causeTexts.getOrDefault(number, ""))
                .toList();
        causes.put(
                saved.message(),
                new ReportedFailure(saved.causeId(), saved.atMillis(), saved.inherited(), FailureReport.of(texts)));
    }

    private void restoreDialog(SavedDialog saved) {
        StoredDialog dialog = dialogs.create(
                saved.id(),
                saved.contract(),
                services.computeIfAbsent(saved.initiator().service(), service -> service),
                services.computeIfAbsent(saved.target().service(), service -> service));
        dialog.expired = saved.expired();
        restore(saved.initiator(), dialog.initiator);
        restore(saved.target(), dialog.target);
        dialog.lifetime = restore(saved.lifetime(), dialog.localSide(), true);
    }

    private void restore(SavedDialog.Side saved, DialogSide side) {
        side.joined = saved.joined();
        side.state = saved.state();
        side.priority = (byte) saved.priority();
        side.sequence = saved.sequence();

        if (saved.group() != null) {
            boolean made = side == side.dialog.initiator || saved.state() != DialogInfo.State.STARTED;
            side.queue = made ? backlog.queue(saved.group().queue()) : null;
            side.choose(saved.group().id(), backlog.memory);
        }
        side.timer = restore(saved.timer(), side, false);
        if (side.isOpen()) {
            side.queue().openSides++;
            backlog.listener.onSideChanged(side);
            if (side.chosenGroup != null) {
                inChosenGroups.add(side);
            }
        } else if (side.queue != null) {
            ofEndedSides.add(side.queue);
        }
    }

    private StoredDialog.@Nullable Alarm restore(SavedDialog.@Nullable Alarm saved, DialogSide side, boolean lifetime) {
        return saved == null ? null : dialogs.setAlarm(saved.atMillis(), saved.order(), side, lifetime);
    }

    private void restoreMessage(SavedMessage saved) {
        SavedMessage.Details details = saved.details();
        if (details == null) {
            StoredGroup group = groups.get(saved.group());
            backlog.add(new StoredMessage(
                    saved.id(), group, saved.priority(), saved.location(), true, StoredMessage.Extras.NONE));
            return;
        }
        DialogPart part = details.part() == null ? null : restore(details.part());
        StoredGroup group = part != null && part.side.isOpen() ? part.side.group() : groups.get(saved.group());
        StoredMessage.Extras extras = details.nextPlace() instanceof GroupTimer timer
                ? StoredMessage.Extras.of(timer, details.dueMillis())
                : details.nextPlace() instanceof Envelope envelope
                        ? StoredMessage.Extras.of(envelope, details.expirationMillis())
                        : new StoredMessage.Extras(
                                details.expirationMillis(),
                                details.dueMillis(),
                                backlog.share(details.properties()),
                                null,
                                part);
        StoredMessage message = new StoredMessage(saved.id(), group, saved.priority(), saved.location(), true, extras);
        backlog.add(message);
        message.countDeliveries(details.deliveries());
        message.setAttempts(details.attempts());
        if (details.suspect()) {
            message.suspect();
        }
        SavedMessage.Blame blame = details.blame();
        if (blame != null) {
            group.lastFailed = group.hasKey() ? message : null;
            backlog.listener.onFailed(group);
            if (blame.delayMillis() > 0 || blame.parked()) {
                applier.apply(
                        new Change.HeldBack(message.id, blame.untilMillis(), blame.delayMillis(), blame.parked()));
            }
        }
    }

    private DialogPart restore(SavedMessage.Part saved) {
        SavedMessage.Source source = saved.source();
        DialogSide side = source == null
                ? requireNonNull(dialogs.find(saved.handle()))
                : placeholders.computeIfAbsent(
                        new EndedSide(saved.handle(), source), unused -> placeholder(saved, source));
        DialogPart part = new DialogPart(side, saved.kind(), saved.sequence(), saved.atMillis(), saved.error());
        part.late = saved.late();
        part.detached = source != null && source.deadLetter();
        return part;
    }

    /** An ended side that is of no open dialog, and only says where a message came from. */
    private DialogSide placeholder(SavedMessage.Part saved, SavedMessage.Source source) {
        Service service = services.computeIfAbsent(Service.named(source.service()), named -> named);
        Service far = source.farService() == null
                ? service
                : services.computeIfAbsent(Service.named(source.farService()), named -> named);
        boolean initiator = saved.handle().initiator();
        StoredDialog dialog = new StoredDialog(
                saved.handle().dialog(), source.contract(), initiator ? service : far, initiator ? far : service);
        DialogSide side = initiator ? dialog.initiator : dialog.target;
        side.queue = backlog.queue(source.queue());
        side.state = DialogInfo.State.ENDED;
        ofEndedSides.add(side.queue);
        return side;
    }
}
