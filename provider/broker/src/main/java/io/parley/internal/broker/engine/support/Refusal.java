package io.parley.internal.broker.engine.support;

import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;

/** A request that is turned down. It is thrown while deciding, before anything is recorded. */
public final class Refusal extends RuntimeException {
    public static final int NO_ACTION = -1;

    private static final long serialVersionUID = 1L;

    public final Fault fault;
    public final String reason;

    /** Which of the request's actions is at fault, if that is known. */
    public final int action;

    public Refusal(Fault fault, String reason) {
        this(fault, reason, NO_ACTION);
    }

    public Refusal(Fault fault, String reason, int action) {
        super(reason, null, false, false);
        this.action = action;
        this.fault = fault;
        this.reason = reason;
    }

    public boolean isShortage() {
        return fault == Fault.SHORTAGE;
    }

    public Event.Failed toAnswer() {
        return new Event.Failed(fault, reason);
    }
}
