package io.parley.protocol.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.parley.protocol.Event;
import io.parley.protocol.Fault;
import io.parley.protocol.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameEncoderTest {
    private final EmbeddedChannel channel = new EmbeddedChannel(new FrameEncoder());

    @Test
    void shortRepliesLeaveInOneWrite() {
        write(reply(1, 10));
        write(new Reply(1, 2, new Event.Done()));
        channel.flush();

        assertThat(channel.outboundMessages()).hasSize(1);
        assertThat(readBack()).containsExactly(reply(1, 10), new Reply(1, 2, new Event.Done()));
    }

    /** The size of a failure is underestimated, so a long one can begin in a buffer that short ones share. */
    @Test
    void repliesOfAnySizesArriveWholeAndInOrder() {
        Random random = new Random(1);
        List<Reply> written = new ArrayList<>();
        for (int id = 0; id < 300; id++) {
            Reply reply = reply(id, random.nextInt(1 << random.nextInt(23)));
            written.add(reply);
            write(reply);
            if (random.nextInt(5) == 0) {
                channel.flush();
            }
        }
        channel.flush();

        assertThat(readBack().equals(written)).isTrue();
    }

    private static Reply reply(long id, int length) {
        return new Reply(1, id, new Event.Failed(Fault.LIMIT, "x".repeat(length)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void write(Reply reply) {
        channel.write(reply, channel.voidPromise());
    }

    private List<Reply> readBack() {
        ByteBuf stream = Unpooled.buffer();
        for (ByteBuf part; (part = channel.readOutbound()) != null; part.release()) {
            stream.writeBytes(part);
        }
        FrameReader<Reply> frames = new FrameReader<>(Reply::read, 0);
        frames.trustPeer(Integer.MAX_VALUE);
        List<Reply> replies = new ArrayList<>();
        for (Reply reply; (reply = frames.next(stream)) != null; ) {
            replies.add(reply);
        }
        return replies;
    }
}
