package io.parley.conversation;

import io.parley.catalog.MessageType;
import io.parley.internal.jms.failure.Unchecked;
import io.parley.internal.protocol.DialogError;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;

/** The messages that the broker adds to dialogs. They have no body, and are told apart by {@code JMSType}. */
public final class SystemMessages {
    /** The other side has ended, and this side should too. */
    public static final String END_DIALOG = MessageType.END_DIALOG;

    /** The dialog has failed, and this side should end. */
    public static final String ERROR = MessageType.ERROR;

    /** This side's timer has fired. */
    public static final String DIALOG_TIMER = MessageType.DIALOG_TIMER;

    /** The code of the Error that both sides get when the lifetime runs out. */
    public static final int LIFETIME_EXCEEDED = DialogError.LIFETIME_EXCEEDED;

    /** The code of the Error from a side whose queue policy ended it, because a message kept failing. */
    public static final int MESSAGE_KEPT_FAILING = DialogError.MESSAGE_KEPT_FAILING;

    /** The code of the Error from a side that an operator ended. */
    public static final int ENDED_BY_OPERATOR = DialogError.ENDED_BY_OPERATOR;

    /** The code of the Error on a dialog between two brokers, when one has refused or lost a message of it. */
    public static final int NOT_FORWARDED = DialogError.NOT_FORWARDED;

    private SystemMessages() {}

    /** The code of an Error: positive from an application, and negative from the broker. */
    public static int errorCode(Message error) {
        return Unchecked.call(() -> checked(error).getIntProperty(DialogError.CODE_PROPERTY));
    }

    /** The description of an Error. */
    public static String errorDescription(Message error) {
        return Unchecked.call(() -> checked(error).getStringProperty(DialogError.DESCRIPTION_PROPERTY));
    }

    private static Message checked(Message message) throws JMSException {
        if (!ERROR.equals(message.getJMSType())) {
            throw new MessageFormatException("The message is not a " + ERROR);
        }
        return message;
    }
}
