package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;
import io.parley.protocol.Text;
import java.util.UUID;
import java.util.regex.Pattern;

/** The name of something that messages are sent to or wait in. */
public record Address(Kind kind, String name) {

    /** Each kind has its own name space. The order is part of the wire and journal formats. */
    public enum Kind {
        QUEUE,
        TOPIC,
        TEMPORARY_QUEUE,
        TEMPORARY_TOPIC,
        SUBSCRIPTION,
        /** Only ever a header of a message. The name is a {@link DialogHandle}. */
        DIALOG,
        /** Where messages wait for another broker, whose name it has. Only operators can name it. */
        TRANSMISSION
    }

    private static final Kind[] KINDS = Kind.values();
    private static final String TEMPORARY = "temporary-";
    private static final Pattern TEMPORARY_NAME =
            Pattern.compile(TEMPORARY + "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    public static Address queue(String name) {
        return new Address(Kind.QUEUE, name);
    }

    /** A new name for a temporary destination. */
    public static String newTemporaryName() {
        return TEMPORARY + UUID.randomUUID();
    }

    /** Whether {@link #newTemporaryName} could have made it. Each send asks, so most names never reach the pattern. */
    public static boolean isTemporaryName(String name) {
        return name.startsWith(TEMPORARY) && TEMPORARY_NAME.matcher(name).matches();
    }

    public static Address read(ByteBuf in) {
        return new Address(Wire.readEnum(in, KINDS), Wire.readString(in));
    }

    public boolean isTopic() {
        return kind == Kind.TOPIC || kind == Kind.TEMPORARY_TOPIC;
    }

    public boolean isTemporary() {
        return kind == Kind.TEMPORARY_QUEUE || kind == Kind.TEMPORARY_TOPIC;
    }

    public void write(ByteBuf out) {
        Wire.writeEnum(out, kind);
        Wire.writeString(out, name);
    }

    @Override
    public String toString() {
        return Text.quote(name);
    }
}
