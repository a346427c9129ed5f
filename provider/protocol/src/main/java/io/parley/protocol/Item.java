package io.parley.protocol;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * One thing in an offer: a message, or with no delivery just a group's lock.
 *
 * @param state the group's state, if it has any and this item is the one that brings a transaction the lock
 */
public record Item(
        @Nullable GroupKey group,
        byte @Nullable [] state,
        @Nullable Delivery delivery) {

    static Item read(ByteBuf in) {
        return new Item(
                Wire.readOptional(in, GroupKey::read),
                Wire.readOptional(in, Wire::readBytes),
                Wire.readOptional(in, Delivery::read));
    }

    static void write(ByteBuf out, Item item) {
        Wire.writeOptional(out, item.group, GroupKey::write);
        Wire.writeOptional(out, item.state, Wire::writeBytes);
        Wire.writeOptional(out, item.delivery, Delivery::write);
    }
}
