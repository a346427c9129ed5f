package io.parley.conversation.processor;

import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.conversation.Group;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.util.Optional;

/**
 * One transaction on one locked group. All that is done through it commits with the messages handled, or not at all.
 * It is for the handler's own thread, until the handler returns.
 *
 * @param <S> the type of the group's state
 */
public interface Turn<S> {

    /** The locked group. Use the state through the turn, which knows the codec and the store. */
    Group group();

    /** The group's state, with this turn's own changes. */
    Optional<S> state();

    /** Replaces the state. It is encoded once, when the turn ends. */
    void setState(S state);

    /** Deletes the state, which otherwise outlives the group's messages and dialogs. */
    void deleteState();

    /** This side of the dialog that the current message is part of. */
    Dialog dialog();

    /** Keeps the processor from ending this side after the current message, an EndDialog or an Error. */
    void keepOpen();

    /** Sends a text message of that type to a dialog, a queue or a topic. */
    void send(Destination to, String type, String text);

    /** The conversation calls of this transaction. */
    Conversations conversations();

    /** The session of this transaction, for any other send. Only the processor may commit, roll back or close it. */
    JMSContext jms();
}
