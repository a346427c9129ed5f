package io.parley.internal.broker.engine.state;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.DeadLetterProperties;
import io.parley.internal.broker.engine.record.BranchChange;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.record.ReportedFailure;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.engine.support.HandlerTable;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What each kind of record does to the state. */
final class RecordApplier {
    private final Map<Class<?>, Consumer<Change>> handlers = new HashMap<>();
    private final HandlerTable<Change, Consumer<Change>> cases;
    private final Backlog backlog;

    RecordApplier(
            Backlog backlog,
            Topics topics,
            StoredSettings settings,
            RequestOutcomes outcomes,
            UnsettledOffers offers,
            KnownIds knownIds,
            Histories histories,
            EffectApplier effects,
            PreparedBranches branches,
            RemoteBrokers remotes) {
        this.backlog = backlog;
        on(Change.Committed.class, change -> {
            outcomes.note(change.origin());
            effects.apply(change.changes(), change.baseId());
        });
        on(Change.BrokerStep.class, change -> effects.apply(change.effect(), 0));
        on(Change.TimePassed.class, change -> {
            backlog.nowMillis = change.nowMillis();
            knownIds.forgetExpired();
        });
        on(Change.Forgotten.class, change -> outcomes.forget(change.connection(), change.session()));

        on(BranchChange.Prepared.class, change -> {
            outcomes.note(change.origin());
            backlog.retireIds(change.changes().acknowledged());
            branches.add(new CheckpointItem.Branch(change, CheckpointItem.Branch.Stage.PREPARED, false));
        });
        on(BranchChange.Decided.class, branches::decide);
        on(BranchChange.Released.class, branches::release);
        on(BranchChange.HeuristicForgotten.class, branches::dismiss);

        on(Change.Offered.class, change -> backlog.update(change.messages(), message -> message.countDeliveries(1)));
        on(Change.Returned.class, change -> backlog.update(change.messages(), message -> message.countDeliveries(-1)));
        on(Change.OfferedTo.class, offers::apply);
        on(Change.Acknowledged.class, offers::apply);
        on(Change.Failed.class, this::fail);
        on(
                Change.FailureReported.class,
                change -> backlog.update(change.message(), message -> explain(message, change.failure())));
        on(
                Change.HeldBack.class,
                change -> backlog.update(change.message(), message -> backlog.holdBack(message, change)));
        on(Change.Resumed.class, change -> backlog.update(change.message(), this::resume));
        on(
                Change.DeadLettered.class,
                change -> backlog.update(change.message(), message -> deadLetter(message, change)));
        on(Change.Retried.class, change -> backlog.update(change.message(), message -> retry(message, change)));
        on(Change.Due.class, change -> backlog.update(change.message(), message -> fallDue(message, change.newId())));
        on(
                Change.SetAside.class,
                change -> backlog.update(change.message(), message -> setAside(message, change.group())));
        on(Change.Dropped.class, change -> backlog.remove(change.message()));
        on(Change.StateDeleted.class, this::deleteState);
        on(Change.StateSet.class, change -> effects.setState(change.group(), change.location()));
        on(Change.StateKept.class, this::keepState);
        on(Change.HistoryBegun.class, histories::begin);
        on(Change.HistoryTrimmed.class, change -> histories.trim(backlog.findQueue(change.queue()), change.count()));

        on(Change.Stopped.class, this::stop);
        on(Change.StoppedBy.class, this::nameStop);
        on(Change.Paused.class, this::pause);
        on(Change.PolicySet.class, change -> setPolicy(change.queue(), change.policy()));
        on(Change.WholePolicySet.class, change -> setPolicy(change.queue(), change.policy()));
        on(
                Change.Subscribed.class,
                terms -> topics.add(new Subscription(
                        terms,
                        backlog.create(
                                terms.queue(), terms.durable(), terms.topic().name()))));
        on(Change.Deleted.class, change -> {
            topics.remove(change.queue());
            backlog.delete(change.queue());
            outcomes.note(change.origin());
        });

        on(Change.Declared.class, change -> settings.declare(change.declaration()));
        on(Change.Undeclared.class, change -> settings.drop(change.declaration()));
        on(Change.Identified.class, change -> settings.identity = change.broker());
        on(Change.LevelRaised.class, change -> {
            settings.featureLevel = change.level();
            backlog.listener.onLevelRaised();
        });
        on(Change.IdsRetired.class, change -> backlog.retireIds(change.lastId()));
        on(Change.RecordsCounted.class, onlyForTheCluster -> {});
        addRoutes(remotes, effects);
        cases = new HandlerTable<>(Change.class, handlers);
    }

    private void addRoutes(RemoteBrokers remotes, EffectApplier effects) {
        on(RouteChange.RouteSet.class, change -> remotes.setRoute(change.route()));
        on(RouteChange.HomesSet.class, change -> backlog.queue(change.queue()).setHomes(change));
        on(RouteChange.RemoteSet.class, remotes::set);
        on(RouteChange.RemoteDropped.class, change -> remotes.drop(change.remote()));
        on(RouteChange.Transmitted.class, remotes::noteSent);
        on(RouteChange.Confirmed.class, remotes::confirm);
        on(RouteChange.Received.class, change -> {
            remotes.noteReceived(change);
            effects.apply(change.changes(), change.baseId());
        });
        on(
                RouteChange.Rerouted.class,
                change -> backlog.update(change.message(), letter -> {
                    Envelope envelope = new Envelope.ToQueue(change.queue(), letter.groupId());
                    backlog.remove(letter);
                    backlog.addAgain(
                            letter,
                            change.newId(),
                            remotes.get(change.remote()).queue,
                            StoredMessage.Extras.of(envelope, 0));
                }));
    }

    void apply(Change change) {
        cases.of(change).accept(change);
    }

    private <C extends Change> void on(Class<C> kind, Consumer<C> handler) {
        handlers.put(kind, change -> handler.accept(kind.cast(change)));
    }

    private void fail(Change.Failed failed) {
        backlog.update(failed.blamed(), message -> {
            message.setAttempts(message.attempts() + 1);
            if (message.group.hasKey()) {
                message.group.lastFailed = message;
                backlog.listener.onFailed(message.group);
            }
        });
        backlog.update(failed.suspects(), StoredMessage::suspect);
    }

    private void explain(StoredMessage message, ReportedFailure failure) {
        backlog.causes.put(message.id, failure);
        backlog.listener.onFailed(message.group);
    }

    private void resume(StoredMessage message) {
        message.setAttempts(0);
        backlog.resume(message.group);
    }

    /** A dead letter is kept until someone looks at it, whatever its time to live was. */
    private void deadLetter(StoredMessage message, Change.DeadLettered change) {
        message.queue().deadLettered++;
        // A cause goes only one queue further, since the right to see it follows the origin.
        ReportedFailure failure = backlog.causes.ownOf(message.id);
        backlog.remove(message);
        DialogPart part = message.extras().part();
        if (part != null) {
            part.detached = true;
        }
        Map<String, @Nullable Object> properties =
                backlog.share(DeadLetterProperties.of(message.origin(), change.reason()));
        backlog.addAgain(
                message,
                change.newId(),
                backlog.queue(change.queue()),
                new StoredMessage.Extras(0, 0, properties, message.extras().content(), part));
        if (failure != null) {
            backlog.causes.put(change.newId(), failure.asInherited());
        }
    }

    private void retry(StoredMessage letter, Change.Retried change) {
        StoredQueue origin = backlog.target(change.queue());
        if (origin != null) {
            backlog.remove(letter);
            backlog.addAgain(
                    letter,
                    change.newId(),
                    origin,
                    StoredMessage.Extras.of(0, 0, letter.extras().content()));
        }
    }

    private void fallDue(StoredMessage message, long newId) {
        // It was counted when it was sent.
        message.queue().enqueued--;
        backlog.remove(message);
        StoredMessage.Extras extras = message.extras();
        GroupTimer timer = extras.timer();
        backlog.addAgain(
                message,
                newId,
                message.queue(),
                timer != null
                        ? StoredMessage.Extras.of(timer, 0)
                        : StoredMessage.Extras.of(extras.expirationMillis(), 0, extras.content()));
    }

    private void setAside(StoredMessage message, String group) {
        backlog.regroup(message, message.queue().group(group));
    }

    private void deleteState(Change.StateDeleted change) {
        StoredGroup group = backlog.findGroup(change.group());
        if (group != null) {
            backlog.setState(group, Location.NONE);
        }
    }

    private void keepState(Change.StateKept change) {
        StoredGroup group = backlog.findGroup(change.group());
        if (group != null) {
            backlog.noteUse(group, backlog.nowMillis);
        }
    }

    private void stop(Change.Stopped change) {
        StoredQueue queue = backlog.queue(change.queue());
        queue.stopped = change.stopped();
        queue.setStoppedBy(null);
        backlog.listener.onQueueChanged(queue);
    }

    private void nameStop(Change.StoppedBy stop) {
        StoredQueue queue = backlog.findQueue(stop.queue());
        if (queue != null && queue.stopped) {
            queue.setStoppedBy(stop);
        }
    }

    private void pause(Change.Paused change) {
        StoredQueue queue = backlog.target(change.queue());
        if (queue != null) {
            queue.paused = change.paused();
            backlog.listener.onQueueChanged(queue);
        }
    }

    private void setPolicy(Address address, QueuePolicy policy) {
        StoredQueue queue = backlog.queue(address);
        queue.setPolicy(policy);
        backlog.listener.onQueueChanged(queue);
    }
}
