package io.parley.examples.lookup;

import io.parley.conversation.processor.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** The state of one look-up. A part is empty until its service has answered, or has been given up on. */
record Findings(String pay, String benefits) {
    static final Findings NONE = new Findings("", "");
    static final Codec<Findings> CODEC = Codec.of(Findings::encode, Findings::decode);

    Findings with(String service, String part) {
        return service.equals(Services.PAYROLL) ? new Findings(part, benefits) : new Findings(pay, part);
    }

    boolean isComplete() {
        return !pay.isEmpty() && !benefits.isEmpty();
    }

    private byte[] encode() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeUTF(pay);
        out.writeUTF(benefits);
        return bytes.toByteArray();
    }

    private static Findings decode(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        return new Findings(in.readUTF(), in.readUTF());
    }
}
