package io.parley.internal.broker.engine.transactions;

import io.parley.internal.broker.engine.memory.FailureCauses;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.ReportedFailure;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.state.StoredMessage;
import io.parley.internal.broker.engine.support.CausePatterns;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.FailureReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which message a reported failure belongs to, and how much of the report there is room for. */
public final class FailureRecorder {
    /** Past this part of the budget, or this size, the texts are kept without their ids, so that they can be shared. */
    private static final int BUDGET_PARTS = 32;

    private static final long MOST_TEXT_BYTES = 8 << 20;

    /** So much is kept however short memory is, since a full broker is often the result of failures. */
    private static final long LEAST_BYTES = 64 << 10;

    private final Store store;
    private final Timers timers;
    private final FailureCauses causes;

    public FailureRecorder(Store store, Timers timers) {
        this.store = store;
        this.timers = timers;
        this.causes = store.backlog.causes;
    }

    /** A report that cannot be kept is dropped, and changes nothing. */
    public void record(Session session, Command.ReportFailure command) {
        List<StoredMessage> received = session.work.received;
        StoredMessage message = received.isEmpty()
                ? store.backlog.findMessage(session.own.lastBlamed)
                : toBeBlamed(received, command.laterMessages());
        if (message == null
                || store.backlog.findMessage(message.id) != message
                || store.settings.featureLevel() < FeatureLevel.FAILURE_CAUSES) {
            return;
        }
        FailureReport exact = command.report();
        FailureReport pattern = CausePatterns.withoutIds(exact, message.group().id());
        long textLimit = Math.min(MOST_TEXT_BYTES, store.memory.budgetBytes() / BUDGET_PARTS);
        FailureReport kept = fits(exact, textLimit) ? exact : fits(pattern, 2 * textLimit) ? pattern : null;
        if (kept != null) {
            boolean inherited = received.isEmpty() && message.isDeadLetter() && message.attempts() == 0;
            ReportedFailure failure =
                    new ReportedFailure(CausePatterns.causeIdOf(pattern), timers.wallMillis(), inherited, kept);
            store.record(
                    new Change.FailureReported(message.id, failure), Store.Durability.SYNCED.when(message.durable));
        }
    }

    /** The one that is to spend an attempt for that message: the first of its group. */
    private static @Nullable StoredMessage toBeBlamed(List<StoredMessage> received, int laterMessages) {
        if (laterMessages >= received.size()) {
            return null;
        }
        StoredMessage failed = received.get(received.size() - 1 - laterMessages);
        return !failed.group().hasKey()
                ? failed
                : received.stream()
                        .filter(message -> message.group() == failed.group())
                        .findFirst()
                        .orElseThrow();
    }

    private boolean fits(FailureReport report, long textLimit) {
        long textBytes = causes.newTextBytes(report);
        long bytes = textBytes + HeapEstimates.CAUSE_BYTES + HeapEstimates.CAUSE_LIST_BYTES;
        return causes.bytes() + bytes <= LEAST_BYTES
                || (causes.textBytes() + textBytes <= textLimit && store.memory.hasRoomToStore(bytes, false, 0));
    }
}
