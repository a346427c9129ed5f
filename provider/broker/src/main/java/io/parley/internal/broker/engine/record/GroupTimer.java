package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Wire;

/** Names a timer in its queue. In their order, the timers of one group are together. */
public record GroupTimer(String group, String type) implements NextPlace, Comparable<GroupTimer> {
    static GroupTimer read(ByteBuf in) {
        return new GroupTimer(Wire.readString(in), Wire.readString(in));
    }

    void write(ByteBuf out) {
        Wire.writeString(out, group);
        Wire.writeString(out, type);
    }

    @Override
    public int compareTo(GroupTimer other) {
        int byGroup = group.compareTo(other.group);
        return byGroup != 0 ? byGroup : type.compareTo(other.type);
    }
}
