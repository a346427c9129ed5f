package io.parley.internal.broker.engine.intake;

import io.parley.internal.broker.engine.delivery.Browsers;
import io.parley.internal.broker.engine.delivery.Consumers;
import io.parley.internal.broker.engine.delivery.Dispatcher;
import io.parley.internal.broker.engine.dialogs.DialogPreviews;
import io.parley.internal.broker.engine.dialogs.DialogRequests;
import io.parley.internal.broker.engine.dialogs.DialogSteps;
import io.parley.internal.broker.engine.dialogs.SelfEndedSides;
import io.parley.internal.broker.engine.forwarding.Forwarding;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.FollowUpActions;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.session.OutstandingOffers;
import io.parley.internal.broker.engine.session.Subscriptions;
import io.parley.internal.broker.engine.session.Waiters;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Clock;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.AbsentConsumers;
import io.parley.internal.broker.engine.transactions.Deduplication;
import io.parley.internal.broker.engine.transactions.ForcedRollbacks;
import io.parley.internal.broker.engine.transactions.RetryAndBackoff;
import io.parley.internal.broker.engine.transactions.SendRouter;
import io.parley.internal.broker.engine.transactions.Settlements;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.broker.engine.transactions.XaCommands;
import io.parley.internal.broker.engine.upkeep.CompactionPolicy;
import io.parley.internal.broker.engine.upkeep.Compactor;
import io.parley.internal.broker.engine.upkeep.Housekeeping;
import io.parley.internal.broker.journal.Journal;
import java.util.random.RandomGenerator;

/** Builds the parts of one engine, each from those that it depends on. */
public final class EngineParts {
    public final FollowUpActions followUps = new FollowUpActions();
    public final Store store;
    public final Scheduler scheduler;
    public final Outbox outbox;
    public final OutstandingOffers outstandingOffers;
    public final XaBranchTable branches;
    public final RetryAndBackoff retries;
    public final ForcedRollbacks forcedRollbacks;
    public final Dispatcher dispatcher;
    public final Compactor compactor;
    public final Housekeeping housekeeping;
    public final Capacity capacity;
    public final Connections connections;
    public final CatalogUpdates catalogUpdates;
    public final RightsChanges rightsChanges;
    public final Placement placement;
    public final Forwarding forwarding;
    final Waiters waiters;
    final DestinationAccess destinations;
    final DialogSteps dialogSteps;
    final DialogRequests dialogRequests;
    final DialogPreviews previews;
    final Settlements settlements;
    final AbsentConsumers absentConsumers;
    final XaCommands xa;
    final Browsers browsers;
    final Consumers consumers;

    public EngineParts(Store store, Journal journal, Clock clock, RandomGenerator random, RouteSettings routes) {
        this.store = store;
        Timers timers = new Timers(clock);
        scheduler = new Scheduler(store, timers);

        outbox = new Outbox(journal, store);
        waiters = new Waiters(outbox);
        outstandingOffers = new OutstandingOffers(scheduler, outbox);
        Subscriptions subscriptions = new Subscriptions(scheduler);
        destinations = new DestinationAccess(scheduler, subscriptions);

        SelfEndedSides selfEnded = new SelfEndedSides(store.memory);
        placement = new Placement(store, routes);
        dialogSteps = new DialogSteps(scheduler, destinations, selfEnded, placement);
        dialogRequests = new DialogRequests(store, destinations, dialogSteps);
        previews = new DialogPreviews(scheduler, dialogSteps);

        Deduplication deduplication = new Deduplication(store, timers);
        SendRouter router = new SendRouter(scheduler, destinations, dialogSteps, deduplication, placement);
        branches = new XaBranchTable(scheduler);
        retries = new RetryAndBackoff(store, timers, random);
        settlements = new Settlements(scheduler, retries, router, previews, destinations);
        absentConsumers = new AbsentConsumers(scheduler, settlements);
        forcedRollbacks = new ForcedRollbacks(outbox, waiters, outstandingOffers, settlements, branches);
        xa = new XaCommands(scheduler, branches, router, previews, retries, settlements, forcedRollbacks);

        dispatcher = new Dispatcher(
                scheduler,
                outbox,
                followUps,
                waiters,
                outstandingOffers,
                forcedRollbacks,
                destinations,
                dialogSteps,
                placement);
        browsers = new Browsers(scheduler, destinations, outstandingOffers);
        consumers = new Consumers(scheduler, destinations, subscriptions, waiters, browsers);

        CompactionPolicy policy = new CompactionPolicy(store, journal);
        compactor = new Compactor(scheduler, branches, outbox, journal, policy, clock);
        housekeeping = new Housekeeping(scheduler, outbox, compactor, selfEnded, deduplication);

        capacity = new Capacity(journal, store, policy, timers);
        connections = new Connections(
                scheduler,
                outbox,
                waiters,
                outstandingOffers,
                settlements,
                absentConsumers,
                forcedRollbacks,
                branches,
                consumers,
                destinations,
                random);
        catalogUpdates = new CatalogUpdates(store, capacity, connections, branches);
        forwarding = new Forwarding(
                scheduler,
                outbox,
                destinations,
                placement,
                router,
                settlements,
                branches,
                random,
                connections::announceCatalogChange);
        rightsChanges = new RightsChanges(connections, consumers, dispatcher, waiters, outstandingOffers, outbox);
    }
}
