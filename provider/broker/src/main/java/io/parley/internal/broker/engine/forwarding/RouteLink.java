package io.parley.internal.broker.engine.forwarding;

import io.parley.internal.broker.engine.memory.HeapEstimates;
import io.parley.internal.broker.engine.memory.MemoryAccount;
import io.parley.internal.broker.engine.record.RemoteTerms;
import io.parley.internal.broker.engine.routing.PatternTable;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.LimitChecks;
import io.parley.internal.broker.engine.session.Outbox;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Request;
import io.parley.internal.protocol.request.RouteFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One connection between this broker and another, whichever of them has dialled. */
final class RouteLink {
    final Client client;

    /** Who the other broker is, as it will be recorded. */
    final RemoteTerms terms;

    /** Null until the two brokers have compared their positions. */
    @Nullable
    Forwarder forwarder;

    private final Outbox outbox;
    private final MemoryAccount memory;
    private PatternTable<RouteFrame.Layout> layouts = new PatternTable<>(List.of(), RouteFrame.Layout::pattern);
    private long layoutBytes;

    RouteLink(Client client, RemoteTerms terms, Outbox outbox, MemoryAccount memory) {
        this.client = client;
        this.terms = terms;
        this.outbox = outbox;
        this.memory = memory;
    }

    String name() {
        return terms.name();
    }

    /** Like any reply, it leaves only once all that was recorded before it is on disk. */
    void send(RouteFrame frame) {
        outbox.send(client.peer, new Reply(Request.CONNECTION, 0, new Event.Route(frame)));
    }

    /** The other broker's route for that name. */
    RouteFrame.@Nullable Layout layoutOf(String name) {
        return layouts.find(name);
    }

    void setLayouts(List<RouteFrame.Layout> routes) {
        long bytes = Wire.sizeOf(
                routes,
                route -> HeapEstimates.ofRoute(route.pattern(), route.brokers().size()));
        if (bytes > layoutBytes) {
            memory.checkRoomForClient(bytes - layoutBytes, "broker's routes", Fault.PROTOCOL);
        }
        if (routes.stream().anyMatch(route -> route.brokers().isEmpty())) {
            throw new Refusal(Fault.PROTOCOL, "A route has no brokers");
        }
        routes.forEach(route -> checkPattern(route.pattern()));
        layouts = new PatternTable<>(routes, RouteFrame.Layout::pattern);
        memory.addClients(bytes - layoutBytes);
        layoutBytes = bytes;
    }

    void close() {
        if (forwarder != null) {
            forwarder.close();
        }
        setLayouts(List.of());
        outbox.whenDurable(client.peer::close);
    }

    /** Compiles a pattern that the other broker has sent. */
    static DestinationPattern checkPattern(String pattern) {
        LimitChecks.checkName("pattern", pattern);
        try {
            return new DestinationPattern(pattern);
        } catch (IllegalArgumentException e) {
            throw new Refusal(Fault.PROTOCOL, String.valueOf(e.getMessage()));
        }
    }
}
