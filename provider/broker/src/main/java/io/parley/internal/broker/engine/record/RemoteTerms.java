package io.parley.internal.broker.engine.record;

import io.netty.buffer.ByteBuf;
import io.parley.internal.protocol.Wire;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who another broker is.
 *
 * @param name as this broker's configuration has it, or else made from the id of the streams that the other has opened
 * @param streams names the pair of streams between the two. It is null, like the identity, until they have met.
 * @param replaced the pair that was given up last
 * @param user whom the other logs in as, if it is the one that dials
 * @param resetting whether the streams have been given up, and the dialogs on them are still being told
 */
public record RemoteTerms(
        String name,
        @Nullable UUID streams,
        @Nullable UUID replaced,
        @Nullable UUID identity,
        @Nullable String user,
        boolean resetting) {
    /** No name in a configuration has a colon. */
    private static final String DIALLER = "from:";

    /** The name of a broker that dials this one. */
    public static String nameOf(UUID streams) {
        return DIALLER + streams;
    }

    public static RemoteTerms unmet(String name, @Nullable UUID replaced) {
        return new RemoteTerms(name, null, replaced, null, null, false);
    }

    /** The pair of streams that a new one would replace. */
    public @Nullable UUID latestStreams() {
        return streams != null ? streams : replaced;
    }

    public RemoteTerms asResetting() {
        return new RemoteTerms(name, streams, replaced, identity, user, true);
    }

    /** Whether it is the other broker that dials. */
    public boolean dials() {
        return name.startsWith(DIALLER);
    }

    static RemoteTerms read(ByteBuf in) {
        return new RemoteTerms(
                Wire.readString(in),
                Wire.readOptional(in, Wire::readId),
                Wire.readOptional(in, Wire::readId),
                Wire.readOptional(in, Wire::readId),
                Wire.readOptional(in, Wire::readString),
                in.readBoolean());
    }

    void write(ByteBuf out) {
        Wire.writeString(out, name);
        Wire.writeOptional(out, streams, Wire::writeId);
        Wire.writeOptional(out, replaced, Wire::writeId);
        Wire.writeOptional(out, identity, Wire::writeId);
        Wire.writeOptional(out, user, Wire::writeString);
        out.writeBoolean(resetting);
    }
}
