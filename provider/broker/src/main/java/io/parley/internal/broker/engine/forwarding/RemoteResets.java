package io.parley.internal.broker.engine.forwarding;

import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.scheduling.ScheduledGroup;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.scheduling.WaitingList;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.state.RemoteBrokers;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.state.StoredQueue;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.protocol.Text;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;

/**
 * Gives up the streams between this broker and another, in short steps. Their dialogs are broken off. A broker that is
 * still configured then starts afresh with what waits for it. Any other is forgotten, and that becomes dead letters.
 */
final class RemoteResets {
    private static final int STEP_ITEMS = 256;
    private static final long PAUSE_MILLIS = 100;

    private final Store store;
    private final Timers timers;
    private final Outbox outbox;
    private final RouteSettings settings;
    private final RouteLinks links;
    private final RemoteErrors errors;
    private final Unforwarded unforwarded;
    private final Timers.Timer nextStep = new Timers.Timer(this::step);

    RemoteResets(Scheduler scheduler, Outbox outbox, RouteSettings settings, RouteLinks links, RemoteErrors errors) {
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.outbox = outbox;
        this.settings = settings;
        this.links = links;
        this.errors = errors;
        this.unforwarded = new Unforwarded(store, timers);
    }

    void begin(RemoteBrokers.Remote remote) {
        links.end(remote.terms().name());
        store.record(
                new RouteChange.RemoteSet(remote.terms().asResetting(), remote.positions()), Store.Durability.SYNCED);
        step();
    }

    /** Goes on with the resets that are recorded as begun. */
    void step() {
        RemoteBrokers.Remote remote = store.remotes.firstResetting();
        if (remote != null) {
            long pauseMillis = step(remote) ? 0 : PAUSE_MILLIS;
            outbox.whenAllIsDurable(() -> timers.set(nextStep, pauseMillis));
        }
    }

    /** Returns false if memory is too short to go on. */
    private boolean step(RemoteBrokers.Remote remote) {
        RemoteTerms terms = remote.terms();
        String reason = "an operator has reset the broker " + Text.quote(terms.name());
        Iterator<StoredDialog> dialogs = remote.dialogs();
        WaitingList waiting = ScheduledGroup.of(remote.queue.anyGroup()).waitingList;
        boolean isKept = settings.brokers().contains(terms.name());
        for (int left = STEP_ITEMS; left > 0; left--) {
            StoredMessage message = isKept ? null : waiting.first();
            if (!store.memory.hasRoomToStore(0, true, 0)) {
                return false;
            } else if (dialogs.hasNext()) {
                unforwarded.breakOff(dialogs.next(), reason);
            } else if (message != null) {
                unforwarded.giveUp(message, reason);
            } else {
                forgetPlacesOf(terms);
                store.record(
                        isKept
                                ? new RouteChange.RemoteSet(
                                        RemoteTerms.unmet(terms.name(), terms.latestStreams()), StreamPositions.START)
                                : new RouteChange.RemoteDropped(terms.name()),
                        Store.Durability.SYNCED);
                errors.forget(terms.name());
                break;
            }
        }
        return true;
    }

    /** A sender that was wiped comes back with another identity, which must be able to take its place among the homes. */
    private void forgetPlacesOf(RemoteTerms terms) {
        for (StoredQueue queue : store.backlog.queues()) {
            RouteChange.HomesSet homes = queue.homes();
            if (homes != null && homes.sender().equals(terms.identity())) {
                store.record(homes.with(List.of()), Store.Durability.WRITTEN);
            } else if (homes != null && homes.brokers().stream().anyMatch(home -> home.equals(terms.identity()))) {
                List<UUID> brokers = homes.brokers().stream()
                        .map(home -> home.equals(terms.identity()) ? RouteFrame.Layout.UNKNOWN : home)
                        .toList();
                store.record(homes.with(brokers), Store.Durability.WRITTEN);
            }
        }
    }
}
