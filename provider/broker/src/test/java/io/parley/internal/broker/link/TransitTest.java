package io.parley.internal.broker.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.SelfSignedCertificate;
import io.parley.broker.BrokerSettings;
import io.parley.internal.broker.config.Configuration;
import io.parley.internal.broker.config.ListenerSettings;
import io.parley.internal.broker.engine.routing.RouteSettings;
import io.parley.internal.broker.journal.chronicle.ChronicleJournal;
import io.parley.internal.broker.runtime.BrokerThread;
import io.parley.internal.broker.runtime.SystemClock;
import io.parley.internal.broker.security.Authenticator;
import io.parley.internal.protocol.link.FrameReader;
import io.parley.internal.protocol.reply.BrokerLimits;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.reply.Reply;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.Request;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.LongPredicate;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What real sockets put in a broker's memory account, and that they take all of it out again. */
@Timeout(60)
class TransitTest {
    private static final int BODY_BYTES = 12 << 20;
    private static final Command BROWSE = new Command.Browse(1, ConsumerSource.queue(Requests.QUEUE, null));

    private static ListenerSettings secure;
    private static SSLContext clientTls;

    private BrokerThread broker;
    private TransitMemory transit;

    @BeforeAll
    @SuppressWarnings("deprecation") // Its successor would be another dependency.
    static void makeKeys(@TempDir Path directory) throws Exception {
        SelfSignedCertificate keys = new SelfSignedCertificate("localhost", "EC", 256);
        String toml = "[[listeners]]\nport = 0\ncertificate = '%s'\nprivate-key = '%s'"
                .formatted(keys.certificate(), keys.privateKey());
        secure = Configuration.read(Files.writeString(directory.resolve("parley.toml"), toml))
                .listeners()
                .get(0);
        SslContext trusting =
                SslContextBuilder.forClient().trustManager(keys.cert()).build();
        clientTls = ((JdkSslContext) trusting).context();
        keys.delete();
    }

    @BeforeEach
    void start(@TempDir Path directory) {
        BrokerSettings settings = BrokerSettings.in(directory);
        broker = new BrokerThread(
                () -> ChronicleJournal.open(directory, settings.segmentBytes()),
                new SystemClock(),
                Configuration.DEFAULT.policies(),
                false,
                RouteSettings.NONE,
                settings.memoryBytes(),
                new Authenticator(Configuration.DEFAULT.users()));
        transit = new TransitMemory(broker.memory(), broker.eventLoop(), BrokerLimits.DEFAULT);
        broker.start();
    }

    @AfterEach
    void stop() {
        broker.stop();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplyIsCountedUntilItIsReadOrItsConnectionEnds(boolean tls) throws Exception {
        long resting;
        try (Connection connection = new Connection(tls)) {
            connection.send(Requests.send(BODY_BYTES));
            assertThat(connection.read()).isInstanceOf(Event.Done.class);
            resting = usedBytes();

            connection.send(BROWSE);
            awaitUsed(bytes -> bytes > resting + BODY_BYTES);
            assertThat(connection.read()).isInstanceOf(Event.Page.class);
            awaitUsed(bytes -> bytes == resting);

            connection.send(BROWSE);
            connection.send(BROWSE);
            awaitUsed(bytes -> bytes > resting + BODY_BYTES);
        }
        awaitUsed(bytes -> bytes <= resting);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequestIsCountedUntilItsSenderDies(boolean tls) throws Exception {
        try (Connection connection = new Connection(tls)) {
            ByteBuf frames = Requests.frames(new Request(Request.CONNECTION, 1, Requests.send(BODY_BYTES)));
            connection.write(frames.writerIndex(BODY_BYTES / 2));
            awaitUsed(bytes -> bytes >= BODY_BYTES / 2);
        }
        awaitUsed(bytes -> bytes == 0);
    }

    @Test
    void halfATlsRecordIsCounted() throws Exception {
        try (Connection connection = new Connection(true)) {
            long resting = usedBytes();
            // The header of 16,000 bytes of application data, and some of them.
            ByteBuf record = Unpooled.buffer().writeByte(23).writeShort(0x0303).writeShort(16_000);
            connection.plain.getOutputStream().write(ByteBufUtil.getBytes(record.writeZero(9995)));
            awaitUsed(bytes -> bytes == resting + 10_000);
        }
        awaitUsed(bytes -> bytes == 0);
    }

    private long usedBytes() throws Exception {
        return broker.eventLoop().submit(broker.memory()::usedBytes).get();
    }

    /** The test's time-out ends the wait. */
    private void awaitUsed(LongPredicate expected) throws Exception {
        while (!expected.test(usedBytes())) {
            Thread.sleep(5);
        }
    }

    /** Has a listener of its own, and has been welcomed. */
    private final class Connection implements AutoCloseable {
        private final Socket plain = new Socket();
        private final Socket socket;
        private final FrameReader<Reply> replies = new FrameReader<>(Reply::read, Integer.MAX_VALUE);
        private final ByteBuf arrived = Unpooled.buffer();
        private long lastId;

        Connection(boolean tls) throws IOException {
            ListenerSettings listener = tls ? secure : ListenerSettings.plain(0);
            plain.setReceiveBufferSize(64 << 10);
            plain.connect(TcpListener.bind(broker, () -> listener, BrokerLimits.DEFAULT, transit));
            socket = tls ? clientTls.getSocketFactory().createSocket(plain, "localhost", plain.getPort(), true) : plain;
            send(new Command.Hello(Command.Hello.VERSION, 600_000, UUID.randomUUID(), 0, null, null));
            assertThat(read()).isInstanceOf(Event.Welcome.class);
        }

        void send(Command command) throws IOException {
            write(Requests.frames(new Request(Request.CONNECTION, ++lastId, command)));
        }

        void write(ByteBuf bytes) throws IOException {
            bytes.readBytes(socket.getOutputStream(), bytes.readableBytes());
        }

        Event read() throws IOException {
            Reply reply;
            while ((reply = replies.next(arrived)) == null) {
                assertThat(arrived.discardReadBytes().writeBytes(socket.getInputStream(), 64 << 10))
                        .isPositive();
            }
            return reply.event();
        }

        @Override
        public void close() throws IOException {
            plain.close();
        }
    }
}
