package io.parley.tck.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.parley.protocol.Command;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Reply;
import io.parley.protocol.Request;
import io.parley.tck.crash.BrokerProcess;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.UUID;

/** A socket to a broker, for writing what the real client never would. */
final class RawClient implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;

    RawClient(BrokerProcess broker) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), broker.port());
        socket.setSoTimeout(30_000);
        in = new DataInputStream(socket.getInputStream());
    }

    void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    void send(int session, Command command) throws IOException {
        ByteBuf frame = Unpooled.buffer().writeInt(0);
        new Request(session, 0, command).write(frame);
        write(ByteBufUtil.getBytes(frame.setInt(0, frame.readableBytes() - Integer.BYTES)));
    }

    void hello(int version) throws IOException {
        send(Request.CONNECTION, new Command.Hello(version, 600_000, UUID.randomUUID(), 0, null, null));
    }

    void greet() throws IOException {
        hello(Command.Hello.VERSION);
        assertThat(read()).isInstanceOf(Event.Welcome.class);
    }

    /** Checks that the broker ends the connection, and returns the reason it gave. */
    String dismissal() throws IOException {
        Event.Failed failed = (Event.Failed) read();
        assertThat(failed.fault()).isEqualTo(Fault.PROTOCOL);
        assertThat(in.read()).isEqualTo(-1);
        return failed.message();
    }

    private Event read() throws IOException {
        return Reply.read(Unpooled.wrappedBuffer(in.readNBytes(in.readInt()))).event();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
