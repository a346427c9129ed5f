package io.parley.protocol.link;

import io.parley.protocol.Reply;
import io.parley.protocol.Request;

/** A client's end of one connection to a broker. Requests and replies keep their order. */
public interface Link {

    /** Never blocks. A request sent on a closed link is dropped. */
    void send(Request request);

    /** As {@link #send}, for a request that another is expected to follow. It may wait some milliseconds for that one. */
    default void sendSoon(Request request) {
        send(request);
    }

    void close();

    /** Called on the link's own thread, which must not be kept waiting. */
    interface Listener {
        void onReply(Reply reply);

        /** Called once, last, however the link ended. */
        void onClosed(String reason);
    }
}
