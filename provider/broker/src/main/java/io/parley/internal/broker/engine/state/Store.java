package io.parley.internal.broker.engine.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.journal.Journal;
import io.parley.internal.protocol.FeatureLevel;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The only way that the recorded state changes: by applying a record, with the same code when live and on restart. */
public final class Store {
    private static final int SCRATCH_BYTES = 64 << 10;

    /** How soon a record must be on disk. */
    public enum Durability {
        /** No later output leaves before it is on disk. */
        SYNCED,
        /** Losing it breaks no promise, so it reaches the disk with the next sync. */
        WRITTEN,
        /** It concerns only what does not outlive the broker. */
        IN_MEMORY;

        public Durability when(boolean durable) {
            return durable ? this : IN_MEMORY;
        }
    }

    public final MemoryAccount memory;
    public final Payloads payloads;
    public final Backlog backlog;
    public final Dialogs dialogs;
    public final Topics topics;
    public final RequestOutcomes outcomes;
    public final UnsettledOffers offers;
    public final PreparedBranches branches;
    public final StoredSettings settings;
    public final KnownIds knownIds;
    public final Histories histories;
    public final RemoteBrokers remotes;

    private final Journal journal;
    private final RecordApplier applier;
    private final CheckpointReader checkpointReader;
    private final ByteBuf scratch = Unpooled.buffer(SCRATCH_BYTES);
    private long requiredPosition;

    public Store(Journal journal, MemoryAccount memory, Function<String, QueuePolicy> policies) {
        this.journal = journal;
        this.memory = memory;
        payloads = new Payloads(journal, memory);
        backlog = new Backlog(payloads, memory, policies);
        topics = new Topics(memory);
        knownIds = new KnownIds(backlog);
        settings = new StoredSettings(backlog, topics);
        remotes = new RemoteBrokers(backlog);
        dialogs = new Dialogs(backlog, settings.catalog, remotes);
        outcomes = new RequestOutcomes(memory);
        offers = new UnsettledOffers(memory);
        histories = new Histories(backlog, dialogs);
        EffectApplier effects = new EffectApplier(backlog, dialogs, knownIds, histories, remotes);
        branches = new PreparedBranches(effects, outcomes);
        applier = new RecordApplier(
                backlog, topics, settings, outcomes, offers, knownIds, histories, effects, branches, remotes);
        checkpointReader = new CheckpointReader(backlog, dialogs, outcomes, knownIds, histories, branches, applier);
    }

    /** Called once, before anything is applied. */
    public void setListener(StateListener listener) {
        backlog.listener = listener;
    }

    /** Says which checkpoint is being written, if any. */
    public void setCheckpoint(Backlog.@Nullable OpenCheckpoint checkpoint) {
        backlog.checkpoint = checkpoint;
    }

    /** Rebuilds the state from the journal. */
    public void recover(Runnable afterEachRecord) {
        recover(List::of, change -> {
            afterEachRecord.run();
            return List.of(change);
        });
        afterEachRecord.run();
    }

    /** The same, with each item of the checkpoint and each record replaced by what a salvage can make of it. */
    public void recover(
            Function<CheckpointItem, List<CheckpointItem>> repairItem, Function<Change, List<Change>> repairRecord) {
        journal.replay(
                part -> {
                    for (ByteBuf in = Unpooled.wrappedBuffer(part); in.isReadable(); ) {
                        repairItem.apply(CheckpointItem.CODEC.read(in)).forEach(checkpointReader::restore);
                    }
                },
                record -> {
                    checkpointReader.finish();
                    repairRecord
                            .apply(Change.CODEC.read(Unpooled.wrappedBuffer(record)))
                            .forEach(applier::apply);
                });
        checkpointReader.finish();
    }

    public void record(Change change, Durability durability) {
        if (durability != Durability.IN_MEMORY) {
            if (change instanceof Change.LevelRaised raised) {
                journal.raiseFormat(raised.level());
            }
            Change.CODEC.write(scratch.clear(), change);
            journal.appendRecord(scratch.nioBuffer());
            if (scratch.capacity() > SCRATCH_BYTES) {
                scratch.clear().capacity(SCRATCH_BYTES);
            }
            requiredPosition =
                    Math.max(requiredPosition, durability == Durability.SYNCED ? journal.end() : journal.fence());
        }
        applier.apply(change);
    }

    /** Records the change so that it outlives this process, though perhaps not a power cut. */
    public void recordAndFlush(Change change) {
        record(change, Durability.WRITTEN);
        journal.flush();
    }

    /** Whether a record outlives this process only once other machines have it. */
    public boolean isReplicated() {
        return journal.isReplicated();
    }

    /** Records that the offer needs no more acknowledgements, unless that is known already. */
    public void recordSettled(Change.@Nullable OfferedTo offer) {
        if (offer != null
                && offer.equals(
                        offers.find(offer.demand().connection(), offer.demand().session()))) {
            record(new Change.OfferedTo(offer.demand(), new long[0], false), Durability.WRITTEN);
        }
    }

    /** Dates the records that follow, if the data's level allows. */
    public void recordTime(long nowMillis) {
        if (nowMillis != backlog.nowMillis && settings.featureLevel >= FeatureLevel.SAGAS) {
            record(new Change.TimePassed(nowMillis), Durability.WRITTEN);
        }
    }

    /** Starts the time until the group's state expires again. */
    public void recordStateKept(StoredGroup group, long nowMillis) {
        recordTime(nowMillis);
        record(new Change.StateKept(group.key()), Durability.WRITTEN.when(group.queue.durable));
    }

    /** The position in the journal that must be durable before anyone may learn of the records so far. */
    public long requiredPosition() {
        return requiredPosition;
    }
}
