package io.parley.internal.protocol;

import io.netty.buffer.ByteBuf;

/** Why a dialog failed. Applications' codes are positive, and the broker's own negative. */
public record DialogError(int code, String description) {
    public static final int LIFETIME_EXCEEDED = -1;
    public static final int MESSAGE_KEPT_FAILING = -2;
    public static final int ENDED_BY_OPERATOR = -3;
    public static final int NOT_FORWARDED = -4;
    public static final int DESCRIPTION_CHARACTERS = 3000;
    public static final String CODE_PROPERTY = "JMS_ParleyErrorCode";
    public static final String DESCRIPTION_PROPERTY = "JMS_ParleyErrorDescription";

    public static DialogError read(ByteBuf in) {
        DialogError error = new DialogError(in.readInt(), Wire.readString(in));
        if (error.description.length() > DESCRIPTION_CHARACTERS) {
            throw new MalformedException("an error's description is too long");
        }
        return error;
    }

    public static void write(ByteBuf out, DialogError error) {
        Wire.writeString(out.writeInt(error.code), error.description);
    }
}
