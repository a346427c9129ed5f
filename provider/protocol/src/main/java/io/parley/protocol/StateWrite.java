package io.parley.protocol;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A group's new state. No value deletes it. */
public record StateWrite(GroupKey group, byte @Nullable [] value) {

    static StateWrite read(ByteBuf in) {
        return new StateWrite(GroupKey.read(in), Wire.readOptional(in, Wire::readBytes));
    }

    static void write(ByteBuf out, StateWrite write) {
        GroupKey.write(out, write.group);
        Wire.writeOptional(out, write.value, Wire::writeBytes);
    }
}
