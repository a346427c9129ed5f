package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Names one side of a dialog. The initiator's client chooses the id, so beginning needs no round trip. As text, it is
 * the name of the dialog as a destination, and the id of that side's group unless another was chosen.
 */
public record DialogHandle(UUID dialog, boolean initiator) {
    private static final String PREFIX = "dialog:";
    private static final int TIMED_VERSION = 7;
    private static final int ID_BYTES = 16;
    private static final int TEXT_LENGTH = PREFIX.length() + 24;

    /** The initiator's side of a new dialog. Its id is a UUID of version 7, so it says when it began at no cost. */
    public static DialogHandle begin(long nowMillis) {
        UUID random = UUID.randomUUID();
        long high = nowMillis << 16 | TIMED_VERSION << 12 | (random.getMostSignificantBits() & 0xFFF);
        return new DialogHandle(new UUID(high, random.getLeastSignificantBits()), true);
    }

    /** The other side of the same dialog. */
    public DialogHandle far() {
        return new DialogHandle(dialog, !initiator);
    }

    /** When the dialog began by its initiator's clock, if its id says. */
    public OptionalLong begunMillis() {
        return dialog.version() == TIMED_VERSION
                ? OptionalLong.of(dialog.getMostSignificantBits() >>> 16)
                : OptionalLong.empty();
    }

    /** Returns null if the text is not a handle. */
    public static @Nullable DialogHandle parse(String text) {
        if (text.length() != TEXT_LENGTH || !text.startsWith(PREFIX)) {
            return null;
        }
        try {
            ByteBuffer id =
                    ByteBuffer.wrap(Base64.getUrlDecoder().decode(text.substring(PREFIX.length(), TEXT_LENGTH - 2)));
            if (id.remaining() != ID_BYTES) {
                return null;
            }
            DialogHandle handle = new DialogHandle(new UUID(id.getLong(), id.getLong()), text.endsWith("i"));
            return handle.toString().equals(text) ? handle : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }

    public static DialogHandle read(ByteBuf in) {
        return new DialogHandle(Wire.readId(in), in.readBoolean());
    }

    public static void write(ByteBuf out, DialogHandle handle) {
        Wire.writeId(out, handle.dialog);
        out.writeBoolean(handle.initiator);
    }

    @Override
    public String toString() {
        byte[] id = ByteBuffer.allocate(ID_BYTES)
                .putLong(dialog.getMostSignificantBits())
                .putLong(dialog.getLeastSignificantBits())
                .array();
        return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(id) + (initiator ? ".i" : ".t");
    }
}
