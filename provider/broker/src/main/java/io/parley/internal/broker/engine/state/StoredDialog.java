package io.parley.internal.broker.engine.state;

import io.parley.catalog.Service;
import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.support.IncrementalSet;
import io.parley.internal.broker.journal.Location;
import io.parley.internal.protocol.DialogInfo;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A conversation between two services. It is forgotten when no side of it is left open. */
public final class StoredDialog extends IncrementalSet.Member {
    public final UUID id;
    public final String contract;
    public final DialogSide initiator;

    /** Is in no queue until the first message for it is committed. */
    public final DialogSide target;

    /** The broker that has one of its sides, unless both are here. That side's object then only counts what it is sent. */
    @Nullable
    String remote;

    @Nullable
    Alarm lifetime;

    boolean expired;

    /** Its messages, dead letters too, and one more while a side is open. It takes memory until none is left. */
    private int uses;

    StoredDialog(UUID id, String contract, Service from, Service to) {
        this.id = id;
        this.contract = contract;
        this.initiator = new DialogSide(this, from);
        this.target = new DialogSide(this, to);
    }

    public @Nullable Alarm lifetime() {
        return lifetime;
    }

    public @Nullable String remote() {
        return remote;
    }

    /** The side that is here, or the initiator if both are. */
    public DialogSide localSide() {
        return initiator.exists() ? initiator : target;
    }

    /** Whether its side here can no longer talk with the one on another broker. */
    public boolean isBrokenOff() {
        return remote != null && localSide().far().state == DialogInfo.State.ERROR;
    }

    /** Whether no side here is open, and no other broker has any more to say. */
    boolean isOver() {
        return !initiator.isOpen()
                && !target.isOpen()
                && (remote == null || localSide().far().state != DialogInfo.State.CONVERSING);
    }

    long farSideBytes() {
        return HeapEstimates.ofFarSide(remote, initiator.service, target.service);
    }

    public boolean expired() {
        return expired;
    }

    /** Counts a use in (+1) or out (-1). */
    void use(int sign, MemoryAccount memory) {
        boolean before = uses > 0;
        uses += sign;
        if (before != (uses > 0)) {
            memory.addIndex(sign
                    * (HeapEstimates.DIALOG_BYTES + initiator.groupBytes() + target.groupBytes() + farSideBytes()));
        }
    }

    /** A time on the wall clock at which a side's timer fires or, for the initiator, the lifetime may run out. */
    public static final class Alarm implements Comparable<Alarm> {
        public final long atMillis;
        public final long order;
        public final DialogSide side;
        public final boolean lifetime;
        public final StoredQueue queue;

        /** Of the properties that a timer's message is to have, if any. */
        long location = Location.NONE;

        Alarm(long atMillis, long order, DialogSide side, boolean lifetime) {
            this.atMillis = atMillis;
            this.order = order;
            this.side = side;
            this.lifetime = lifetime;
            this.queue = side.queue();
        }

        public long location() {
            return location;
        }

        /** A lifetime ends in a message to each side. */
        long heapBytes() {
            return (lifetime ? 2 : 1) * (long) HeapEstimates.ALARM_BYTES;
        }

        @Override
        public int compareTo(Alarm other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(order, other.order);
        }
    }
}
