package io.parley.cluster;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * A place in the Raft log, between two shipments, with all that a node needs to go on from there.
 *
 * @param records how many records come before it
 * @param opening the last before it
 */
record Mark(long term, long index, long records, Entry.Opening opening) {
    /** Before the first entry, where the founder has only the records that it brought with it. */
    static Mark origin(long records) {
        return new Mark(0, -1, records, new Entry.Opening(0, List.of()));
    }

    boolean isOrigin() {
        return index < 0;
    }

    TermIndex termIndex() {
        return TermIndex.valueOf(term, index);
    }

    static Mark read(ByteBuf in) {
        return new Mark(in.readLong(), in.readLong(), in.readLong(), Entry.Opening.read(in));
    }

    void write(ByteBuf out) {
        out.writeLong(term).writeLong(index).writeLong(records);
        opening.write(out);
    }
}
