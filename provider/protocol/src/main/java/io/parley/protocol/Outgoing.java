package io.parley.protocol;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A message on its way to the broker: what the broker routes by, and the content that it passes on unread. */
public record Outgoing(Address destination, @Nullable String group, int priority, byte[] content) {

    public Outgoing {
        if (priority < 0 || priority > Limits.HIGHEST_PRIORITY) {
            throw new MalformedException("the priority " + priority + " is out of range");
        }
    }

    static Outgoing read(ByteBuf in) {
        return new Outgoing(
                Address.read(in), Wire.readOptional(in, Wire::readString), in.readByte(), Wire.readBytes(in));
    }

    static void write(ByteBuf out, Outgoing message) {
        message.destination.write(out);
        Wire.writeOptional(out, message.group, Wire::writeString);
        out.writeByte(message.priority);
        Wire.writeBytes(out, message.content);
    }
}
