package io.parley.client;

import io.parley.protocol.Command;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Request;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A session's requests, and the callers who wait for their answers. Guarded by the session's lock. */
final class Calls {
    private final ClientConnection connection;
    private final int session;
    private final Map<Long, CompletableFuture<Event>> unanswered = new HashMap<>();
    private long lastId;

    Calls(ClientConnection connection, int session) {
        this.connection = connection;
        this.session = session;
    }

    long lastId() {
        return lastId;
    }

    /** Sends a command whose answer, if it has one, nobody needs. */
    void post(Command command) {
        connection.send(new Request(session, ++lastId, command));
    }

    CompletableFuture<Event> call(Command command) {
        CompletableFuture<Event> answer = new CompletableFuture<>();
        post(command);
        unanswered.put(lastId, answer);
        String lost = connection.lost();
        if (lost != null) {
            failAll(lost);
        }
        return answer;
    }

    void answer(long id, Event event) {
        CompletableFuture<Event> answer = unanswered.remove(id);
        if (answer != null) {
            answer.complete(event);
        }
    }

    void failAll(String reason) {
        Event failure = new Event.Failed(Fault.PROTOCOL, reason + ". The call may or may not have taken effect");
        unanswered.values().forEach(answer -> answer.complete(failure));
        unanswered.clear();
    }
}
