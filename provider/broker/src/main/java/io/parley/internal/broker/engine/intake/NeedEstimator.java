package io.parley.internal.broker.engine.intake;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.GroupTimer;
import io.parley.internal.broker.engine.routing.Placement;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.session.TransactionBuilder;
import io.parley.internal.broker.engine.session.XaBranch;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.Topics.Subscription;
import io.parley.internal.broker.engine.transactions.XaBranchTable;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.TopicPattern;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.RouteFrame;
import io.parley.internal.protocol.request.StateWrite;
import io.parley.internal.protocol.request.XaCommand;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Estimates what a request needs before it is decided, once its claim has taken effect. Acknowledging, deleting and ending a branch need nothing. */
final class NeedEstimator {
    /** What a record takes to name a payload, besides the names of its queue and group. */
    private static final int RECORD_BYTES = 64;

    private final Store store;

    private final XaBranchTable branches;
    private final Placement placement;

    NeedEstimator(Store store, XaBranchTable branches, Placement placement) {
        this.placement = placement;
        this.branches = branches;
        this.store = store;
    }

    /** Outside a transaction, what a session sends while it has messages in hand is taken for a reply. */
    ResourceNeed ofSend(Session session, Command.Send send) {
        ResourceNeed need = of(send, !session.own.received.isEmpty() || session.offer != null, false);
        // Half of the headroom is left to consumers' replies, without which the broker might not be drained.
        return send.resent() && need.memoryBytes() > 0
                ? new ResourceNeed(need.diskBytes(), need.memoryBytes() + store.memory.headroomBytes() / 2, true)
                : need;
    }

    ResourceNeed ofCommit(Session session, Command.Commit commit) {
        return session.own.rollbackReason != null
                ? ResourceNeed.NOTHING
                : of(commit, session.own.received.size() > commit.keep(), false);
    }

    ResourceNeed ofHandOver(Session session, XaCommand.HandOver handOver) {
        return isActive(session.branch) ? of(handOver, !session.work.received.isEmpty(), true) : ResourceNeed.NOTHING;
    }

    /** The record of a batch is written even if its messages are not, and may be the first to name its broker. */
    ResourceNeed ofBatch(Command.Route command, RouteFrame.Batch batch) {
        ResourceNeed need = of(command, false, true);
        long openingBytes = Wire.sizeOf(
                batch.labels(), label -> label.opening() == null ? 0 : HeapEstimates.ofStep(true, true, label.size()));
        return new ResourceNeed(
                need.diskBytes() + Wire.sizeOf(batch.labels(), RouteFrame.Label::size),
                need.memoryBytes() + openingBytes,
                need.finishing());
    }

    static ResourceNeed ofConsumer(Session session, Command.OpenConsumer open) {
        boolean storesPattern = open.source().kind().isDurable()
                && TopicPattern.isPattern(open.source().address());
        return ResourceNeed.NOTHING.atLevel(storesPattern ? FeatureLevel.PEER_FEATURES : FeatureLevel.FIRST);
    }

    private ResourceNeed of(Command command, boolean consumes, boolean inBranch) {
        List<Action> actions = command.actions();
        List<StateWrite> states = command.states();
        if (actions.isEmpty() && states.isEmpty()) {
            return ResourceNeed.NOTHING;
        }
        Tally tally = new Tally();
        actions.forEach(tally::add);
        states.forEach(tally::add);
        boolean written = tally.persistent || inBranch || !store.payloads.hasRoomFor(tally.bodyBytes);
        return new ResourceNeed(written ? tally.diskBytes : 0, tally.memoryBytes, consumes || !tally.addsWork)
                .atLevel(tally.featureLevel);
    }

    /** Its work was let in as it was handed over, and only the record is left to write. */
    ResourceNeed ofSettle(Session session, XaCommand.Settle settle) {
        XaBranch branch = settle.step().votes() ? branches.find(settle.id()) : null;
        if (branch == null || !isActive(branch) || !branch.mayBeUsedBy(session.client)) {
            return ResourceNeed.NOTHING;
        }
        TransactionBuilder builder = branch.transaction.builder;
        return builder.effects.isEmpty()
                ? ResourceNeed.NOTHING
                : new ResourceNeed(builder.recordBytes(), 0, true, builder.carriedBytes, FeatureLevel.FIRST);
    }

    private static boolean isActive(@Nullable XaBranch branch) {
        return branch != null && branch.state == XaBranch.State.ACTIVE;
    }

    /** Errs on the high side: each group is taken to be new. */
    private final class Tally {
        final Set<Address> newQueues = new HashSet<>(0);
        long diskBytes;
        long memoryBytes;

        /** What the bodies would take if they were kept in memory. */
        long bodyBytes;

        boolean persistent;
        boolean addsWork;
        int featureLevel = FeatureLevel.FIRST;

        void add(Action action) {
            if (action instanceof OutgoingMessage message) {
                addCopies(message);
                return;
            }
            diskBytes += action.size() + RECORD_BYTES;
            persistent = true;
            if (action instanceof Action.SetGroupTimer || action instanceof Action.ChooseTargetGroup) {
                featureLevel = FeatureLevel.SAGAS;
            }
            if (action instanceof Action.Begin begin && placement.mayRoute(begin.farService())) {
                addEnvelope(2 * begin.size());
            }
            if (action instanceof Action.SetGroupTimer set) {
                memoryBytes += HeapEstimates.ofTimer(
                        set.group().queue(), new GroupTimer(set.group().id(), set.type()));
                addsWork |= set.content() != null;
                return;
            }
            boolean setsAlarm = action instanceof Action.SetTimer
                    || (action instanceof Action.Begin begin && begin.lifetimeMillis() > 0);
            memoryBytes += HeapEstimates.ofStep(
                    action instanceof Action.Begin,
                    setsAlarm,
                    action instanceof Action.SendMessage ? 0 : action.size());
            addsWork |= !(action instanceof Action.End);
        }

        void add(StateWrite write) {
            byte[] value = write.value();
            if (value != null) {
                diskBytes += value.length + write.group().size() + RECORD_BYTES;
                memoryBytes += HeapEstimates.ofWrite(write.group());
                persistent = true;
                addsWork = true;
            }
        }

        /** Selectors are not tried, so every subscription counts. */
        private void addCopies(OutgoingMessage message) {
            if (message.deduplicationId() != null
                    && !store.backlog
                            .policyOf(message.destination())
                            .deduplicationWindow()
                            .isZero()) {
                diskBytes += RECORD_BYTES;
                memoryBytes += HeapEstimates.ofDeduplicationId();
                featureLevel = FeatureLevel.PEER_FEATURES;
                persistent = true;
                addsWork = true;
            }
            long before = diskBytes;
            if (message.destination().isTopic()) {
                for (Subscription subscription : store.topics.subscribers(message.destination())) {
                    addCopy(message, subscription.queue.address.name());
                }
            } else {
                addCopy(message, message.destination().name());
                if (placement.mayRoute(message.destination().name())) {
                    addEnvelope(message.size() - message.content().length);
                }
                if (store.backlog.findQueue(message.destination()) == null && newQueues.add(message.destination())) {
                    memoryBytes += HeapEstimates.ofQueue(message.destination());
                }
            }
            if (diskBytes > before) {
                diskBytes += message.content().length;
            }
        }

        private void addEnvelope(long textBytes) {
            diskBytes += textBytes;
            memoryBytes += HeapEstimates.ENVELOPE_BYTES + textBytes;
            featureLevel = FeatureLevel.ROUTES;
            persistent = true;
        }

        private void addCopy(OutgoingMessage message, String queue) {
            long groupBytes = Wire.mostBytes(message.group());
            diskBytes += RECORD_BYTES + Wire.mostBytes(queue) + groupBytes;
            memoryBytes += HeapEstimates.ofCopy(queue, message.group());
            // It may need a second group, in an expiry queue.
            memoryBytes += message.expirationMillis() == 0 ? 0 : HeapEstimates.ofGroup(message.group());
            bodyBytes += message.content().length;
            persistent |= message.persistent();
            addsWork = true;
        }
    }
}
