package io.parley.broker.link;

import io.netty.channel.Channel;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Keeps a connection from asking faster than it reads. It is behind while its socket is full, or while too many of its
 * replies wait for the disk. Its requests then wait: those already read, here, and the rest in the network.
 */
final class Throttle {
    private static final long MOST_EXPECTED_BYTES = 2 << 20;

    private final Channel channel;
    private final Consumer<Request> handler;
    private final Runnable onCaughtUp;
    private final Queue<Request> held = new ArrayDeque<>();
    private long expectedBytes;

    /** Whether anything has been put off since it last caught up. */
    private boolean owing;

    Throttle(Channel channel, Consumer<Request> handler, Runnable onCaughtUp) {
        this.channel = channel;
        this.handler = handler;
        this.onCaughtUp = onCaughtUp;
    }

    void accept(Request request) {
        if (held.isEmpty() && !isBehind()) {
            handler.accept(request);
        } else {
            held.add(request);
            channel.config().setAutoRead(false);
        }
    }

    void expect(Reply reply) {
        expectedBytes += reply.size();
    }

    void sent(Reply reply) {
        expectedBytes -= reply.size();
    }

    /** Whoever hears yes may put off its work until the connection has caught up. */
    boolean isBehind() {
        boolean behind = !hasRoom();
        owing |= behind;
        return behind;
    }

    /** Called when there may be room again. That can be from inside the engine, so the work is left to a task. */
    void check() {
        if (owing && hasRoom()) {
            owing = false;
            channel.eventLoop().execute(this::catchUp);
        }
    }

    private boolean hasRoom() {
        return expectedBytes < MOST_EXPECTED_BYTES && channel.isWritable();
    }

    private void catchUp() {
        // The demands that were set aside are older than any request that is held.
        onCaughtUp.run();
        while (!held.isEmpty() && !isBehind()) {
            handler.accept(held.remove());
        }
        if (held.isEmpty() && !channel.config().isAutoRead()) {
            Heartbeat heartbeat = channel.pipeline().get(Heartbeat.class);
            if (heartbeat != null) {
                heartbeat.forgiveSilence();
            }
            channel.config().setAutoRead(true);
        }
    }
}
