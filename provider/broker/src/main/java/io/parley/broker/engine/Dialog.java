package io.parley.broker.engine;

import io.parley.catalog.Service;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A conversation between two services. It is forgotten when no side of it is left open. */
final class Dialog extends Roster.Member {
    final UUID id;
    final String contract;
    final Endpoint initiator;

    /** Is in no queue until the first message for it is committed. */
    final Endpoint target;

    @Nullable
    Alarm lifetime;

    boolean expired;

    Dialog(UUID id, String contract, Service from, Service to) {
        this.id = id;
        this.contract = contract;
        this.initiator = new Endpoint(this, from);
        this.target = new Endpoint(this, to);
    }

    /** A time on the wall clock at which a side's timer fires or, for the initiator, the lifetime may run out. */
    record Alarm(long atMillis, long order, Endpoint endpoint) implements Comparable<Alarm> {
        @Override
        public int compareTo(Alarm other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(order, other.order);
        }
    }
}
