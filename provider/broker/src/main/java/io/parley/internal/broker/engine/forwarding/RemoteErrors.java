package io.parley.internal.broker.engine.forwarding;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.state.Store;
import io.parley.internal.broker.engine.support.Timers;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last thing that went wrong with each other broker. */
public final class RemoteErrors {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteErrors.class);
    private static final int MOST_CHARACTERS = 1000;

    public record LastError(String text, long atMillis) {}

    private final Map<String, LastError> byRemote = new HashMap<>();
    private final Store store;
    private final Timers timers;
    private final RouteSettings settings;

    RemoteErrors(Store store, Timers timers, RouteSettings settings) {
        this.store = store;
        this.timers = timers;
        this.settings = settings;
    }

    public @Nullable LastError of(String remote) {
        return byRemote.get(remote);
    }

    /** An error that repeats is logged once. None is kept for a broker that is neither configured nor recorded. */
    public void note(String remote, String cause) {
        String text = shorten(cause);
        LastError before = byRemote.get(remote);
        if (before == null || !before.text.equals(text)) {
            LOG.warn("Forwarding with the broker {}: {}", Text.quote(remote), Text.escape(text));
        }
        if (settings.brokers().contains(remote) || store.remotes.find(remote) != null) {
            forget(remote);
            byRemote.put(remote, new LastError(text, timers.wallMillis()));
            store.memory.addStored(heapBytes(text));
        }
    }

    void forget(String remote) {
        LastError error = byRemote.remove(remote);
        if (error != null) {
            store.memory.addStored(-heapBytes(error.text));
        }
    }

    /** Another broker can say anything, and what it says is kept in dead letters and Errors. */
    static String shorten(String text) {
        return text.length() <= MOST_CHARACTERS ? text : text.substring(0, MOST_CHARACTERS);
    }

    private static long heapBytes(String text) {
        return HeapEstimates.NAME_BYTES + HeapEstimates.of(text);
    }
}
