package io.parley.internal.broker.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.parley.broker.BrokerSettings;
import io.parley.internal.broker.config.Configuration;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.journal.chronicle.ChronicleJournal;
import io.parley.internal.broker.runtime.BrokerThread;
import io.parley.internal.broker.runtime.SystemClock;
import io.parley.internal.broker.security.Authenticator;
import io.parley.internal.broker.security.User;
import io.parley.internal.broker.security.Users;
import io.parley.internal.protocol.reply.BrokerLimits;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.Credentials;
import io.parley.internal.protocol.request.Request;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TcpPeerTest {
    private BrokerThread broker;

    @BeforeEach
    void start(@TempDir Path directory) {
        BrokerSettings settings = BrokerSettings.in(directory);
        Users users = new Users(Map.of("clerk", new User("clerk", List.of(), List.of(), Map.of())), null);
        broker = new BrokerThread(
                () -> ChronicleJournal.open(directory, settings.segmentBytes()),
                new SystemClock(),
                Configuration.DEFAULT.policies(),
                false,
                RouteSettings.NONE,
                settings.memoryBytes(),
                new Authenticator(users));
        broker.start();
    }

    @AfterEach
    void stop() {
        broker.stop();
    }

    @Test
    void aPeerThatSendsNoGreetingIsDropped() throws Exception {
        assertThat(isOpenAMinuteAfter()).isFalse();
    }

    @Test
    void aPeerIsNotDroppedWhileTheBrokerChecksItsPassword() throws Exception {
        Command hello = new Command.Hello(
                Command.Hello.VERSION, 600_000, new UUID(1, 2), 0, new Credentials("clerk", "secret"), null);
        assertThat(isOpenAMinuteAfter(new Request(Request.CONNECTION, 0, hello)))
                .isTrue();
    }

    @Test
    void whatArrivedBeforeAResetIsReadAlthoughAWriteHasFailed() throws Exception {
        try (ServerSocketChannel server =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Socket client = new Socket(
                        InetAddress.getLoopbackAddress(), server.socket().getLocalPort())) {
            NioSocketChannel channel = new NioSocketChannel(server.accept());
            broker.eventLoop().register(channel).sync();
            AtomicInteger readBytes = new AtomicInteger();
            broker.eventLoop()
                    .submit(() -> {
                        TransitMemory transit =
                                new TransitMemory(broker.memory(), broker.eventLoop(), BrokerLimits.DEFAULT);
                        TcpPeer peer =
                                new TcpPeer(broker, channel, null, BrokerLimits.DEFAULT, new HashSet<>(), transit);
                        channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
                            @Override
                            public void channelRead(ChannelHandlerContext context, Object bytes) {
                                readBytes.addAndGet(((ByteBuf) bytes).readableBytes());
                                context.fireChannelRead(bytes);
                            }
                        });
                        client.getOutputStream().write(new byte[Integer.BYTES]);
                        client.setSoLinger(true, 0);
                        client.close();
                        while (channel.isOpen() && !channel.isOutputShutdown()) {
                            Reply reply = new Reply(Request.CONNECTION, 0, new Event.Done());
                            peer.expect(reply);
                            peer.send(reply);
                            peer.flush();
                        }
                        return null;
                    })
                    .get();

            assertThat(channel.closeFuture().await(5, TimeUnit.SECONDS)).isTrue();
            assertThat(readBytes).hasValue(Integer.BYTES);
        }
    }

    /** The minute passes within one task of the broker's thread, so no verdict can arrive during it. */
    private boolean isOpenAMinuteAfter(Request... requests) throws Exception {
        return broker.eventLoop()
                .submit(() -> {
                    EmbeddedChannel channel = new EmbeddedChannel() {
                        @Override
                        protected SocketAddress remoteAddress0() {
                            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
                        }
                    };
                    TransitMemory transit =
                            new TransitMemory(broker.memory(), broker.eventLoop(), BrokerLimits.DEFAULT);
                    new TcpPeer(broker, channel, null, BrokerLimits.DEFAULT, new HashSet<>(), transit);
                    for (Request request : requests) {
                        channel.writeInbound(Requests.frames(request));
                    }
                    channel.advanceTimeBy(1, TimeUnit.MINUTES);
                    channel.runPendingTasks();
                    return channel.isOpen();
                })
                .get();
    }
}
