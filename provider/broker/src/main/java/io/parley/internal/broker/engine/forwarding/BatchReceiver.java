package io.parley.internal.broker.engine.forwarding;

import static java.util.Objects.requireNonNull;

import io.parley.internal.broker.engine.dialogs.DialogSteps;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.engine.record.Envelope;
import io.parley.internal.broker.engine.record.RouteChange;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.scheduling.Scheduler;
import io.parley.internal.broker.engine.session.DestinationAccess;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.state.DialogSide;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredDialog;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.broker.engine.transactions.SendRouter;
import io.parley.internal.broker.engine.transactions.Settlements;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.DialogOpening;
import io.parley.internal.protocol.StreamPositions;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.RouteFrame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stores another broker's batches, under this broker's rights, contracts and limits. A batch with a message that is refused
 * is not stored at all. Otherwise the answer could be lost, and its sender would take that message for delivered.
 */
final class BatchReceiver {
    private final Store store;
    private final Timers timers;
    private final DestinationAccess destinations;
    private final RouteAgreement agreement;
    private final SendRouter router;
    private final Settlements settlements;

    BatchReceiver(
            Scheduler scheduler,
            DestinationAccess destinations,
            Placement placement,
            SendRouter router,
            Settlements settlements) {
        this.store = scheduler.store;
        this.timers = scheduler.timers;
        this.destinations = destinations;
        this.agreement = new RouteAgreement(store, placement);
        this.router = router;
        this.settlements = settlements;
    }

    /** Any other batch was already on its way when the one before it was not stored. */
    boolean isNext(RouteLink link, RouteFrame.Batch batch) {
        return link.forwarder != null
                && batch.after()
                        == store.remotes.positionsOf(link.name()).received().message();
    }

    RouteFrame.Verdict receive(RouteLink link, Session session, RouteFrame.Batch batch) {
        List<RouteFrame.Objection> objections = check(link, batch);
        if (!objections.isEmpty()) {
            return new RouteFrame.Refused(objections);
        }
        TransactionBuilder builder = new TransactionBuilder();
        for (int index = 0; index < batch.actions().size(); index++) {
            if (batch.actions().get(index) instanceof OutgoingMessage send) {
                router.routeForwarded(session, send, builder);
            } else {
                addArrival(
                        link,
                        (Action.OnDialog) batch.actions().get(index),
                        batch.labels().get(index),
                        builder);
            }
        }
        if (store.remotes.find(link.name()) == null) {
            store.record(new RouteChange.RemoteSet(link.terms, StreamPositions.START), Store.Durability.WRITTEN);
        }
        settlements.recordReceived(link.name(), batch.end(), builder);
        return new RouteFrame.Stored(batch.end());
    }

    private List<RouteFrame.Objection> check(RouteLink link, RouteFrame.Batch batch) {
        List<RouteFrame.Objection> objections = new ArrayList<>(0);
        // The contracts of the dialogs that the batch has opened so far, or null for those that it has ended.
        Map<DialogHandle, @Nullable String> contracts = new HashMap<>();
        for (int index = 0; index < batch.actions().size(); index++) {
            Action action = batch.actions().get(index);
            RouteFrame.Label label = batch.labels().get(index);
            try {
                LimitChecks.check(action, link.client.peer.limits());
                if (action instanceof OutgoingMessage send && send.destination().kind() == Address.Kind.QUEUE) {
                    Address queue = destinations.resolveForSend(link.client, send.destination());
                    if (queue.kind() == Address.Kind.QUEUE) {
                        agreement.check(link, queue.name(), queue, send.group());
                    }
                } else if (action instanceof Action.SendMessage send) {
                    checkMessage(link, send, label.opening(), contracts);
                } else if (action instanceof Action.End end && label.opening() == null) {
                    contractOf(link, end.handle(), contracts);
                    contracts.put(end.handle(), null);
                } else {
                    throw new Refusal(
                            Fault.ILLEGAL_STATE,
                            "A broker forwards only sends to queues, and the messages and ends of dialogs");
                }
            } catch (Refusal refusal) {
                if (refusal.isShortage()) {
                    throw refusal;
                }
                objections.add(new RouteFrame.Objection(label.id(), refusal.reason));
            }
        }
        return objections;
    }

    private void checkMessage(
            RouteLink link,
            Action.SendMessage send,
            @Nullable DialogOpening opening,
            Map<DialogHandle, @Nullable String> contracts) {
        DialogHandle sender = send.handle();
        if (opening != null
                && (!sender.initiator() || store.dialogs.exists(sender.dialog()) || contracts.containsKey(sender))) {
            throw new Refusal(Fault.ILLEGAL_STATE, "The dialog has already begun");
        } else if (opening != null) {
            checkOpening(link, opening);
        }
        String contract = opening != null ? opening.contract() : contractOf(link, sender, contracts);
        DialogSteps.checkContract(store.settings.catalog(), send, contract);
        contracts.put(sender, contract);
    }

    private void checkOpening(RouteLink link, DialogOpening opening) {
        DialogSteps.checkServiceName(opening.initiator());
        Catalog catalog = store.settings.catalog();
        Address queue = DialogSteps.queueOf(catalog, opening.target());
        LimitChecks.checkName("group id", opening.group());
        destinations.checkSendRight(link.client, queue);
        String reason = catalog.whyNotAccept(opening.target(), opening.contract());
        agreement.check(link, opening.target(), queue, reason == null ? opening.group() : null);
        if (reason != null) {
            throw new Refusal(Fault.INVALID_DESTINATION, reason);
        }
    }

    /** Only the broker that has a dialog's far side can speak for that side, and only until it has ended. */
    private String contractOf(RouteLink link, DialogHandle sender, Map<DialogHandle, @Nullable String> contracts) {
        StoredDialog dialog = store.dialogs.find(sender.dialog());
        DialogSide far = dialog != null && link.name().equals(dialog.remote())
                ? dialog.localSide().far()
                : null;
        boolean isOpen = far != null
                && far.handle().equals(sender)
                && (far.state() == DialogInfo.State.CONVERSING || far.state() == DialogInfo.State.ERROR);
        String contract =
                contracts.containsKey(sender) ? contracts.get(sender) : isOpen ? requireNonNull(dialog).contract : null;
        if (contract == null) {
            throw new Refusal(Fault.INVALID_DESTINATION, "It does not have the other side of the dialog");
        }
        return contract;
    }

    private void addArrival(RouteLink link, Action.OnDialog step, RouteFrame.Label label, TransactionBuilder builder) {
        DialogOpening opening = label.opening();
        if (opening != null && opening.lifetimeMillis() != 0) {
            opening = opening.withLifetime(timers.wallMillisAfter(opening.lifetimeMillis()));
        }
        Envelope.ToSide envelope;
        byte[] content;
        if (step instanceof Action.End end) {
            Envelope.Step kind = label.silent() ? Envelope.Step.SILENT_END : Envelope.Step.END;
            envelope = new Envelope.ToSide(end.handle(), kind, label.sequence(), end.error(), null);
            content = end.content();
        } else {
            envelope = new Envelope.ToSide(step.handle(), Envelope.Step.MESSAGE, label.sequence(), null, opening);
            content = ((Action.SendMessage) step).content();
        }
        builder.effects.add(new Effect.Arrived(
                link.name(),
                envelope,
                builder.newId(),
                timers.wallMillis(),
                content == null ? Location.NONE : store.payloads.put(content)));
        builder.newId();
    }
}
