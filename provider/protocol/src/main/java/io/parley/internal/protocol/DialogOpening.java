package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * What another broker needs to make the target's side of a dialog. It travels with the first message.
 *
 * @param group the one that the initiator has chosen for the target, if any
 * @param lifetimeMillis 0 for no limit. It is the time of expiry in a record, and the time that is left on a link.
 */
public record DialogOpening(
        String initiator,
        String target,
        String contract,
        @Nullable String group,
        long lifetimeMillis) {
    public DialogOpening withLifetime(long millis) {
        return new DialogOpening(initiator, target, contract, group, millis);
    }

    /** At most what it takes to write. */
    public long size() {
        return Packet.ITEM_BYTES
                + Wire.mostBytes(initiator)
                + Wire.mostBytes(target)
                + Wire.mostBytes(contract)
                + Wire.mostBytes(group);
    }

    public static DialogOpening read(ByteBuf in) {
        return new DialogOpening(
                Wire.readString(in),
                Wire.readString(in),
                Wire.readString(in),
                Wire.readOptional(in, Wire::readString),
                Wire.readNumber(in));
    }

    public static void write(ByteBuf out, DialogOpening opening) {
        Wire.writeString(out, opening.initiator);
        Wire.writeString(out, opening.target);
        Wire.writeString(out, opening.contract);
        Wire.writeOptional(out, opening.group, Wire::writeString);
        Wire.writeNumber(out, opening.lifetimeMillis);
    }
}
