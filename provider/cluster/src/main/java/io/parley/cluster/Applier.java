package io.parley.cluster;

import io.parley.broker.journal.JournalException;
import io.parley.broker.runtime.Standby;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** The state machine as Ratis sees it. It has no state: it passes each call on to the thread that deals with it. */
final class Applier extends BaseStateMachine {
    /** How far the log may be read ahead of the broker's thread. */
    private static final int QUEUED_BYTES = 8 << 20;

    private static final int TASK_BYTES = 256;

    /** What Ratis asks of the node besides applying entries. None of it may wait. */
    interface Events {
        void onElected();

        void onDeposed();

        /** The leader's log begins at this entry. Completes with null if this node can go on without a copy. */
        CompletableFuture<@Nullable TermIndex> onTrimmedTo(TermIndex first);
    }

    private final NodeFiles files;
    private final Standby standby;
    private final Replica replica;
    private final Copies copies;
    private final Events events;
    private final Semaphore queued = new Semaphore(QUEUED_BYTES);
    private volatile boolean logFailed;

    Applier(NodeFiles files, Standby standby, Replica replica, Copies copies, Events events) {
        this.files = files;
        this.standby = standby;
        this.replica = replica;
        this.copies = copies;
        this.events = events;
        if (!files.state().mark().isOrigin()) {
            setLastAppliedTermIndex(files.state().mark().termIndex());
        }
    }

    /** The journal is the snapshot. */
    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        Mark mark = files.state().mark();
        return mark.isOrigin() ? null : new FileListSnapshotInfo(List.of(), mark.termIndex());
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        ByteString bytes = entry.getStateMachineLogEntry().getLogData();
        int permits = bytes.size() + TASK_BYTES;
        while (!standby.isStopping()) {
            if (Uninterruptibles.tryAcquireUninterruptibly(queued, permits, 100, TimeUnit.MILLISECONDS)) {
                standby.execute(() -> {
                    replica.apply(entry.getTerm(), entry.getIndex(), bytes);
                    queued.release(permits);
                });
                break;
            }
        }
        updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public CompletableFuture<Message> queryStale(Message request, long leastIndex) {
        return copies.answer(request.getContent(), replica).thenApply(Message::valueOf);
    }

    @Override
    public void notifyLeaderReady() {
        events.onElected();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        events.onDeposed();
    }

    @Override
    public CompletableFuture<@Nullable TermIndex> notifyInstallSnapshotFromLeader(RoleInfoProto role, TermIndex first) {
        return events.onTrimmedTo(first);
    }

    boolean hasLogFailed() {
        return logFailed;
    }

    /** Ratis calls this before it fails the append. */
    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        logFailed = true;
        standby.fail(new JournalException("The Raft log in " + files.log.directory() + " has failed: " + cause, cause));
    }
}
