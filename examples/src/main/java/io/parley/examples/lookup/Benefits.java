package io.parley.examples.lookup;

import io.parley.conversation.processor.Processor;
import jakarta.jms.ConnectionFactory;

/** Answers each request. The processor ends its side when the asker ends the other. */
final class Benefits {
    private Benefits() {}

    static Processor start(ConnectionFactory factory) {
        return Processor.of(factory, Services.BENEFITS)
                .on("Request", (turn, request) -> {
                    String employee = request.getBody(String.class);
                    turn.send(turn.dialog(), "Reply", "employee " + employee + " has dental cover");
                })
                .start();
    }
}
