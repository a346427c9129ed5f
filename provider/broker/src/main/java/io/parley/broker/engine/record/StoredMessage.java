package io.parley.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.protocol.Address;
import io.parley.protocol.Wire;
import org.jspecify.annotations.Nullable;

/** A message that a commit adds to a queue. Ids grow in commit order, which is what "oldest" means. */
public record StoredMessage(
        long id, Address queue, @Nullable String group, int priority, long position) {

    static StoredMessage read(ByteBuf in) {
        return new StoredMessage(
                Wire.readNumber(in),
                Address.read(in),
                Wire.readOptional(in, Wire::readString),
                in.readByte(),
                Wire.readNumber(in));
    }

    static void write(ByteBuf out, StoredMessage message) {
        Wire.writeNumber(out, message.id);
        message.queue.write(out);
        Wire.writeOptional(out, message.group, Wire::writeString);
        out.writeByte(message.priority);
        Wire.writeNumber(out, message.position);
    }
}
