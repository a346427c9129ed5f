package io.parley.internal.protocol.reply;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.BranchId;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.Packet;
import io.parley.internal.protocol.Wire;
import io.parley.internal.protocol.request.Request;
import io.parley.internal.protocol.request.RouteFrame;

/** An event about the request of that session and id. */
public record Reply(int session, long id, Event event) implements Packet {

    /** The last word to a client that the broker is about to disconnect. */
    public static Reply dismissal(Fault fault, String message) {
        return new Reply(Request.CONNECTION, 0, new Event.Failed(fault, message));
    }

    public static Reply read(ByteBuf in) {
        return new Reply(Wire.readCount(in), Wire.readNumber(in), Event.CODEC.read(in));
    }

    @Override
    public long size() {
        return OVERHEAD_BYTES + loadBytes();
    }

    private long loadBytes() {
        if (event instanceof Event.Offer offer) {
            return Wire.sizeOf(offer.items(), OfferItem::size);
        } else if (event instanceof Event.Page page) {
            return Wire.sizeOf(page.messages(), Delivery::size);
        } else if (event instanceof Event.Dialogs found) {
            return Wire.sizeOf(found.dialogs(), DialogInfo::size);
        } else if (event instanceof Event.Declared catalog) {
            return Wire.sizeOf(catalog.declarations(), Declarations::sizeOf);
        } else if (event instanceof Event.Route route) {
            return RouteFrame.sizeOf(route.frame());
        } else if (event instanceof Event.Managed managed) {
            return Wire.mostBytes(managed.text());
        } else if (event instanceof Event.InDoubt found) {
            return (long) found.branches().size() * (BranchId.MAXGTRIDSIZE + BranchId.MAXBQUALSIZE);
        }
        return 0;
    }

    @Override
    public void write(ByteBuf out) {
        Wire.writeNumber(out, session);
        Wire.writeNumber(out, id);
        Event.CODEC.write(out, event);
    }
}
