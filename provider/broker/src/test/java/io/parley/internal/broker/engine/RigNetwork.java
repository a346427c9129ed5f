package io.parley.internal.broker.engine;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.broker.routes.RemoteStatus;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.engine.session.Client;
import io.parley.internal.broker.engine.session.Peer;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.CommandCodec;
import io.parley.internal.protocol.request.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** Real engines that forward to each other over links which a test delays and cuts, and whose machines lose power. */
final class RigNetwork {
    final Map<String, Node> nodes = new TreeMap<>();
    private final List<Wires> links = new ArrayList<>();
    private final Random random;
    private long connections;

    RigNetwork(Random random) {
        this.random = random;
    }

    Node add(String name, FaultyJournal journal, RouteSettings routes) {
        Node node = new Node(name, routes, new Rig(journal, Long.MAX_VALUE, routes, random));
        node.rig.operate(operations -> operations.raiseFeatureLevel(FeatureLevel.NEWEST));
        node.sync();
        nodes.put(name, node);
        return node;
    }

    /** Each broker dials those that it has no link to. What is on its way over an older link may still arrive. */
    void dial() {
        for (Node from : nodes.values()) {
            for (String to : new TreeSet<>(from.routes.brokers())) {
                boolean isLinked = links.stream()
                        .anyMatch(link -> link.dialler.node == from
                                && link.acceptor.node.name.equals(to)
                                && link.dialler.isOpen());
                if (!isLinked && from.rig.syncs && nodes.get(to).rig.syncs) {
                    links.add(new Wires(from, nodes.get(to)));
                }
            }
        }
    }

    /** Delivers the next frame of some link. */
    void deliverOne() {
        links.removeIf(Wires::isOver);
        if (!links.isEmpty()) {
            Wires link = links.get(random.nextInt(links.size()));
            (random.nextBoolean() ? link.dialler : link.acceptor).deliverNext();
        }
    }

    /** One end of some link gives it up. The other end notices only later. */
    void cutOne() {
        if (!links.isEmpty()) {
            Wires link = links.get(random.nextInt(links.size()));
            (random.nextBoolean() ? link.dialler : link.acceptor).close();
        }
    }

    /** Runs without faults for long enough that all can be forwarded. */
    void settle() {
        for (int round = 0; round < 12; round++) {
            nodes.values().forEach(Node::sync);
            dial();
            for (Wires link : List.copyOf(links)) {
                while (link.dialler.deliverNext() || link.acceptor.deliverNext()) {
                    // Each turn delivers one.
                }
            }
            links.removeIf(Wires::isOver);
            nodes.values().forEach(node -> node.rig.pass(100));
        }
    }

    final class Node {
        final String name;
        final RouteSettings routes;
        Rig rig;

        /** While it does not sync, a power cut may take all that it has written since this position. */
        private long durable;

        private Node(String name, RouteSettings routes, Rig rig) {
            this.name = name;
            this.routes = routes;
            this.rig = rig;
        }

        void sync() {
            rig.syncs = true;
            rig.tick();
        }

        void stallDisk() {
            if (rig.syncs) {
                rig.tick();
                durable = Math.max(durable, rig.engine.requiredPosition());
                rig.syncs = false;
            }
        }

        void losePower() {
            stallDisk();
            restartFrom(rig.journal.upTo(durable + random.nextLong(rig.journal.end() - durable + 1)));
        }

        void restartFrom(FaultyJournal journal) {
            durable = journal.end();
            rig = rig.restartFrom(journal);
        }

        RemoteStatus statusOf(String remote) {
            return remotes().stream()
                    .filter(status -> status.name().equals(remote))
                    .findFirst()
                    .orElseThrow();
        }

        List<RemoteStatus> remotes() {
            return rig.operate(operations -> operations.routes.remotes(null, 100))
                    .items();
        }
    }

    private final class Wires {
        final End dialler;
        final End acceptor;

        Wires(Node from, Node to) {
            acceptor = new End(to, Rights.ALL);
            dialler = new End(from, (right, destination) -> false);
            acceptor.other = dialler;
            dialler.other = acceptor;
            from.rig.engine.openRoute(dialler.client, to.name, acceptor.welcome);
            from.rig.release();
        }

        boolean isOver() {
            return !dialler.isOpen() && !acceptor.isOpen();
        }
    }

    private final class End implements Peer {
        final Node node;
        final Client client;
        End other;
        Event.Welcome welcome;
        private final Rig rig;
        private final Deque<ByteBuf> arriving = new ArrayDeque<>();
        private boolean closed;

        End(Node node, Rights rights) {
            this.node = node;
            this.rig = node.rig;
            client = rig.engine.connect(this);
            rig.engine.admit(
                    client,
                    new Command.Hello(Command.Hello.VERSION, 0, new UUID(2, ++connections), 0, null, null),
                    rights);
            rig.release();
        }

        boolean isOpen() {
            return !closed && rig == node.rig;
        }

        /** Says whether there was a frame. After the last, it finds out if the other end has gone. */
        boolean deliverNext() {
            ByteBuf frame = arriving.poll();
            if (frame != null && isOpen()) {
                rig.engine.handle(client, new Request(Request.CONNECTION, 1, CommandCodec.CODEC.read(frame)));
                rig.tick();
            } else if (!other.isOpen()) {
                close();
            }
            return frame != null;
        }

        @Override
        public void send(Reply reply) {
            if (reply.event() instanceof Event.Welcome answer) {
                welcome = answer;
            } else if (reply.event() instanceof Event.Route route && isOpen()) {
                ByteBuf frame = Unpooled.buffer();
                CommandCodec.CODEC.write(frame, new Command.Route(route.frame()));
                other.arriving.add(frame);
            } else if (reply.event() instanceof Event.Failed failed) {
                throw new AssertionError(node.name + " has refused a frame: " + failed.message());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            if (isOpen()) {
                closed = true;
                rig.engine.disconnect(client);
            }
        }

        @Override
        public String origin() {
            return "another broker";
        }
    }
}
