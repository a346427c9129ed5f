package io.parley.conversation.processor;

import jakarta.jms.Message;

/** What an application does with a message. Several threads call it at once, but never for the same group. */
@FunctionalInterface
public interface Handler<S> {
    /** Handles the message. Anything that it throws rolls the turn back, and the group is tried again. */
    void handle(Turn<S> turn, Message message) throws Exception;
}
