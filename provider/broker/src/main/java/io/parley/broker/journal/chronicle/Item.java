package io.parley.broker.journal.chronicle;

import java.util.zip.CRC32C;

/**
 * How an item lies in a batch: its length, a checksum if it is a payload, its bytes, and padding to a multiple of four.
 * The length's sign bit marks a payload.
 */
final class Item {
    static final int MAXIMUM_LENGTH = 256 << 20;
    static final int PAYLOAD = Integer.MIN_VALUE;
    static final int RECORD_PREFIX = Integer.BYTES;
    static final int PAYLOAD_PREFIX = 2 * Integer.BYTES;

    private Item() {}

    static boolean isPayload(int tag) {
        return (tag & PAYLOAD) != 0;
    }

    static int length(int tag) {
        return tag & ~PAYLOAD;
    }

    /** The bytes that the item takes up in all. */
    static int size(int tag) {
        return aligned((isPayload(tag) ? PAYLOAD_PREFIX : RECORD_PREFIX) + length(tag));
    }

    static int aligned(int bytes) {
        return (bytes + 3) & ~3;
    }

    /** Depends on the position too, so that a sound payload in the wrong place fails. */
    static int checksum(byte[] payload, long position) {
        CRC32C crc = new CRC32C();
        crc.update(payload, 0, payload.length);
        return (int) crc.getValue() ^ Long.hashCode(position * 0x9E3779B97F4A7C15L);
    }
}
