package io.parley.conversation;

import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.time.Duration;
import java.util.List;

/**
 * One side of a durable, two-way conversation between two services. To send to the other side, use it as the
 * destination of any producer; the message's {@code JMSType} is its message type.
 *
 * <p>Its calls go through the session that it came from, in that session's current transaction. There, a send, an end,
 * a move and a timer each lock this side's group at the call, which can wait as {@link Conversations#lockGroup} does,
 * and take effect with the commit. Outside a transaction they take no lock and take effect at once.
 */
public interface Dialog extends Queue {

    /** Where one side is in its life. */
    enum State {
        /** Begun, and nothing has been sent. */
        STARTED,
        /** Both sides are open. */
        CONVERSING,
        /** The other side has ended. This side can still receive what was sent before that, and must end too. */
        FAR_SIDE_ENDED,
        /** The other side has ended with an error, or the lifetime has run out. This side must end too. */
        ERROR,
        /** This side has ended. */
        ENDED
    }

    /** The terms of a dialog that has not yet begun. */
    interface Builder {
        /** Sets the contract, in place of the default one. */
        Builder contract(String name);

        /** Puts this side in the group with that id, in place of a new one. */
        Builder inGroup(String id);

        /** Puts this side in the same group as another dialog on its queue. */
        Builder relatedTo(Dialog other);

        /**
         * Puts the other side in the group with that id on its own queue, in place of a new one. All the dialogs that name
         * one id share that group's lock and state.
         */
        Builder toGroup(String id);

        /**
         * Puts the other side on this broker of its service's route, in place of whichever has its turn.
         *
         * @param name as the route lists it, which may be {@code local}
         */
        Builder toBroker(String name);

        /** Sets the time, from the commit, after which both sides get an Error. */
        Builder lifetime(Duration lifetime);

        /** Begins the dialog. The other side hears of it with the first message. */
        Dialog begin();
    }

    /** Names this side for {@link Conversations#findDialog}. It is also its name as a queue. */
    String handle();

    /** The service that this side belongs to. */
    String service();

    /** The service on the other side. */
    String farService();

    /** The name of its contract. */
    String contract();

    /** Whether this side began it. */
    boolean isInitiator();

    /** Asks the broker, and allows for this transaction's own calls. */
    State state();

    /** Locks this side's group. */
    Group group();

    /** Locks this side's group, and receives as {@link Group#receive(int)} does, but from this dialog only. */
    default List<Message> receive(int maximum) {
        return receive(maximum, Duration.ZERO);
    }

    /** As {@link #receive(int)}, but if no message is waiting it waits for one. */
    List<Message> receive(int maximum, Duration wait);

    /**
     * Ends this side. The other side receives EndDialog after all that was sent before it. Messages that this side has
     * not received, or that come later, go to the dead-letter queue. Ending twice is harmless.
     */
    void end();

    /**
     * As {@link #end}, but the other side receives an Error.
     *
     * @param code greater than 0
     * @param description at most 3,000 characters
     */
    void endWithError(int code, String description);

    /** Moves this side and its waiting messages to another group of its queue, locking both. It needs a transaction. */
    void moveTo(String groupId);

    /**
     * Has a DialogTimer message sent to this side, that long after the commit. It replaces any earlier timer, and
     * withdraws that timer's message if it has not been received.
     */
    void setTimer(Duration delay);

    /** Cancels the timer, and withdraws its message if it has not been received. */
    void cancelTimer();
}
