package io.parley.internal.broker.engine.state;

import io.parley.catalog.Declaration;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.reply.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The small things that are recorded once and then hold: the data's level and identity, and the declarations. */
public final class StoredSettings {
    final Catalog catalog = new Catalog();
    int featureLevel = FeatureLevel.FIRST;

    @Nullable
    UUID identity;

    private final Backlog backlog;
    private final Topics topics;

    private long catalogBytes;

    StoredSettings(Backlog backlog, Topics topics) {
        this.backlog = backlog;
        this.topics = topics;
    }

    public Catalog catalog() {
        return catalog;
    }

    public long catalogBytes() {
        return catalogBytes;
    }

    public int featureLevel() {
        return featureLevel;
    }

    public @Nullable UUID identity() {
        return identity;
    }

    /** Refuses a feature that a node or a backup at the data's level could not read. */
    public void checkLevel(int needed, String feature) {
        if (featureLevel < needed) {
            throw new Refusal(
                    Fault.ILLEGAL_STATE,
                    feature + " needs feature level " + needed + ", and the broker's data is at level " + featureLevel
                            + ". The level rises once every node runs this release without a lower --feature-level");
        }
    }

    /** Whether a record or a checkpoint may say that this message is held back. If not, a restart retries it at once. */
    public boolean storesBackoffOf(StoredMessage message) {
        return message.group.hasKey() || featureLevel >= FeatureLevel.UNGROUPED_BACKOFF;
    }

    /** The records that would give an empty store the same level, identity, time, declarations, subscriptions and queue settings. */
    public List<Change> asRecords() {
        List<Change> settings = new ArrayList<>();
        if (featureLevel > FeatureLevel.FIRST) {
            settings.add(new Change.LevelRaised(featureLevel));
        }
        if (identity != null) {
            settings.add(new Change.Identified(identity));
        }
        if (backlog.nowMillis != 0) {
            settings.add(new Change.TimePassed(backlog.nowMillis));
        }
        catalog.all().forEach(declaration -> settings.add(new Change.Declared(declaration)));
        topics.all().stream()
                .map(subscription -> subscription.terms)
                .filter(Change.Subscribed::durable)
                .forEach(settings::add);
        for (StoredQueue queue : backlog.queues()) {
            if (queue.durable && queue.policyStored) {
                settings.add(Change.PolicySet.of(queue.address, queue.policy()));
            }
            if (queue.homes() != null) {
                settings.add(queue.homes());
            }
            if (queue.history != null) {
                settings.add(new Change.HistoryBegun(queue.address, queue.history.first()));
            }
            if (queue.durable && queue.stopped) {
                settings.add(new Change.Stopped(queue.address, true));
            }
            if (queue.durable && queue.stoppedBy() != null) {
                settings.add(queue.stoppedBy());
            }
            if (queue.durable && queue.paused) {
                settings.add(new Change.Paused(queue.address, true));
            }
        }
        return settings;
    }

    void declare(Declaration declaration) {
        recount(catalog.find(declaration), declaration);
        catalog.put(declaration);
    }

    void drop(Declaration like) {
        recount(catalog.find(like), null);
        catalog.remove(like);
    }

    private void recount(@Nullable Declaration before, @Nullable Declaration after) {
        catalogBytes += Declarations.sizeOf(after) - Declarations.sizeOf(before);
        backlog.memory.addStored(HeapEstimates.of(after) - HeapEstimates.of(before));
    }
}
