package io.parley.broker.management;

import java.time.Instant;
import java.util.Optional;

/**
 * One open side of a dialog.
 *
 * @param begun by the initiator's clock, if its handle says
 * @param hasMessages whether any message for this side is not yet acknowledged
 * @param timer when its timer fires
 * @param expires when the dialog's lifetime runs out
 */
public record DialogStatus(
        String handle,
        boolean initiator,
        String service,
        String farService,
        String contract,
        String queue,
        String group,
        State state,
        Optional<Instant> begun,
        boolean hasMessages,
        Optional<Instant> timer,
        Optional<Instant> expires) {

    /** How far it has come. */
    public enum State {
        /** It has sent nothing yet. */
        STARTED,
        CONVERSING,
        FAR_SIDE_ENDED,
        ERROR
    }
}
