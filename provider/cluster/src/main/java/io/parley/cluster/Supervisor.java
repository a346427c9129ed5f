package io.parley.cluster;

import io.parley.broker.Broker;
import io.parley.broker.journal.JournalException;
import io.parley.broker.management.ManagementException;
import io.parley.broker.runtime.Standby;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that takes a node through its life: it joins the cluster, starts and stops Ratis, fetches a copy when the
 * log is not enough, and opens a reign whenever Ratis has made the node its leader.
 */
final class Supervisor implements Applier.Events {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Enough to outlast an election, or the last step of a removal. */
    private static final int PATIENCE_IN_PAUSES = 25;

    final Replica replica;
    final Joining joining;
    final Peers peers;

    private final NodeSettings settings;
    private final RatisSettings ratis;
    private final NodeFiles files;
    private final Standby standby;
    private final Copies copies;

    /** Answers for a node that is in no cluster yet. */
    private @Nullable Closeable emptyServer;

    private int askedWhy;

    private volatile @Nullable Thread thread;
    private volatile @Nullable Consensus consensus;
    private volatile @Nullable Reign reign;
    /** Ratis takes no entries until this is completed. */
    private volatile @Nullable CompletableFuture<@Nullable TermIndex> wantedCopy;

    Supervisor(NodeSettings settings, RatisSettings ratis, NodeFiles files, long segmentBytes, Standby standby) {
        this.settings = settings;
        this.ratis = ratis;
        this.files = files;
        this.standby = standby;
        copies = new Copies(files, settings.peers);
        peers = new Peers(ratis, standby::isStopping);
        joining = new Joining(settings, files, peers);
        Trimmer trimmer = new Trimmer(files, ratis.logBytes(), this::consensus, copies::readers);
        replica = new Replica(files, segmentBytes, trimmer, standby);
    }

    /** Empty while the node is in no cluster, or is installing a copy. */
    Optional<Consensus> consensus() {
        return Optional.ofNullable(consensus);
    }

    boolean isCopying() {
        return wantedCopy != null;
    }

    /**
     * Does at once whatever may be refused. A node that brings data stays silent until it has founded the cluster,
     * since its peers would otherwise take it for empty and found one without it.
     */
    void start() throws IOException {
        if (files.findState().isPresent()) {
            startConsensus();
        } else if (replica.call(() -> replica.journal().isEmpty())) {
            emptyServer = Consensus.startEmpty(ratis, files);
        } else {
            seek();
        }
    }

    /** Returns once the broker is stopping. */
    void run(Broker broker) throws IOException {
        thread = Thread.currentThread();
        while (!standby.isStopping()) {
            Consensus running = consensus;
            if (running == null) {
                seek();
            } else {
                supervise(running, broker);
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    private void seek() throws IOException {
        Mark brought = replica.call(() -> replica.journal().isEmpty()
                ? null
                : Mark.origin(replica.journal().records()));
        switch (joining.seek(brought)) {
            case NOTHING_YET -> {}
            case FOUNDED -> {
                stopServer();
                replica.call(() -> replica.goOnFrom(files.state().mark()));
                startConsensus();
            }
            case COPIED -> install();
        }
    }

    private void supervise(Consensus running, Broker broker) throws IOException {
        NodeState state = files.state();
        CompletableFuture<@Nullable TermIndex> copy = wantedCopy;
        if (copy != null) {
            catchUp(running, copy);
        } else if (state.isJoining() && running.info().isAlive()) {
            joining.enrol(running);
        } else if (state.isJoining()) {
            // Ratis closes a node that the leader began to add, and then gave up on.
            stopServer();
            startConsensus();
        } else if (!running.members().contains(settings.self) || !running.info().isAlive()) {
            leave(broker);
        } else if (state.stage() == NodeState.Stage.FOUNDING) {
            // Alone, it would acknowledge what is on only one disk.
            if (running.members().size() > 1 && !running.isChangingMembers()) {
                files.update(founding -> founding.at(NodeState.Stage.MEMBER));
                wake();
            }
        } else {
            copies.forgetReadersWhoAreDone(running.commitIndexes());
            reignIfElected(running, broker);
        }
    }

    private void reignIfElected(Consensus running, Broker broker) {
        Reign last = reign;
        if ((last != null && !last.isOver()) || !running.info().isLeaderReady()) {
            return;
        }
        if (broker.listeners().isEmpty()) {
            resign();
        } else {
            Reign next = new Reign(running.term(), running::propose);
            reign = next;
            if (next.open(settings.urlsOf(broker.listeners()))) {
                standby.execute(() -> replica.lead(next));
                LOG.info("Node {} leads, in term {}", settings.self.name(), next.term);
                next.whenOver(() -> LOG.info("Node {} has ceased to lead", settings.self.name()));
            }
        }
    }

    /** Ratis closes itself when it hears that it has been removed, and when it fails. Only the leader knows which. */
    private void leave(Broker broker) {
        Peers.Account leader = peers.survey(settings.peers).best();
        if (leader == null || !leader.leads() || leader.members().contains(settings.self)) {
            if (consensus().filter(running -> running.info().isAlive()).isEmpty() && ++askedWhy > PATIENCE_IN_PAUSES) {
                throw new JournalException("Ratis has stopped on node " + settings.self.name()
                        + ". The logger org.apache.ratis can say why");
            }
        } else {
            LOG.warn(
                    "Node {} has been removed from its cluster, and stops. To join again it needs an empty directory",
                    settings.self.name());
            broker.close();
        }
    }

    private void catchUp(Consensus running, CompletableFuture<@Nullable TermIndex> copy) throws IOException {
        try {
            Peers.Account leader = peers.survey(settings.peers).best();
            Member source = running.leader().orElse(leader == null ? null : leader.node());
            if (source == null) {
                throw new IOException("No node answers");
            }
            joining.say("lacks more than the log has, and is copying the data from node " + source.name());
            NodeState own = files.state();
            peers.copy(source, own.group(), files, own::withJournalOf);
        } catch (IOException e) {
            joining.say("could not copy the data, and will try again: " + Peers.reasonFor(e));
            wantedCopy = null;
            copy.completeExceptionally(e);
            return;
        }
        install();
    }

    /** Ratis starts afresh, since it would not drop a log that conflicts with the copy. */
    private void install() throws IOException {
        stopServer();
        replica.call(replica::install);
        wantedCopy = null;
        joining.say("has copied the data");
        startConsensus();
    }

    private void startConsensus() throws IOException {
        boolean torn = files.log.isTorn(
                files.state(), replica.call(() -> replica.journal().records()));
        consensus = new Consensus(ratis, files, torn, new Applier(files, standby, replica, copies, this));
    }

    private void stopServer() throws IOException {
        Closeable empty = emptyServer;
        Consensus running = consensus;
        emptyServer = null;
        consensus = null;
        try (empty;
                running) {
            onDeposed();
        }
    }

    /** Lets another node lead, if this one does, without the wait for an election. */
    private void resign() {
        try {
            consensus().ifPresent(running -> new Members(running, ratis).handOver(null));
        } catch (ManagementException notLeaderOrAlone) {
            LOG.debug("No hand-over", notLeaderOrAlone);
        }
    }

    /** Called once the broker has stopped. */
    void close() throws IOException {
        resign();
        try (copies) {
            stopServer();
        }
    }

    @Override
    public void onElected() {
        wake();
    }

    @Override
    public void onDeposed() {
        Reign last = reign;
        if (last != null) {
            last.end();
        }
    }

    /** Ratis also asks this of every node that is being added. */
    @Override
    public CompletableFuture<@Nullable TermIndex> onTrimmedTo(TermIndex first) {
        if (files.state().mark().index() + 1 >= first.getIndex()) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<@Nullable TermIndex> copy = new CompletableFuture<>();
        wantedCopy = copy;
        wake();
        return copy;
    }
}
