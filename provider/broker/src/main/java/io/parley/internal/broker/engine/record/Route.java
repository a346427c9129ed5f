package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.Wire;
import java.util.List;

/**
 * Where the queues and services whose names match a pattern are.
 *
 * @param brokers their names in the configuration, or {@link #LOCAL}. A group's home is a place in this list.
 */
public record Route(String pattern, List<String> brokers) {
    public static final String LOCAL = "local";

    /** The group's place in a list of so many brokers. Every broker and every release must work out the same. */
    public static int homeOf(String group, int brokers) {
        return Math.floorMod(RetainedMessage.hashOf(GroupKey.ownerOf(group)), brokers);
    }

    static Route read(ByteBuf in) {
        return new Route(Wire.readString(in), Wire.readList(in, Wire::readString));
    }

    static void write(ByteBuf out, Route route) {
        Wire.writeString(out, route.pattern);
        Wire.writeList(out, route.brokers, Wire::writeString);
    }
}
