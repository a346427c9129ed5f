package io.parley.protocol;

/** Puts users' text into messages and logs so that it stays text. */
public final class Text {
    private static final int MAXIMUM_LENGTH = 200;

    private Text() {}

    /** Quotes the text, escapes its control characters and cuts it short if it is long. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(MAXIMUM_LENGTH).forEach(point -> {
            if (isPrintable(point)) {
                quoted.appendCodePoint(point);
            } else {
                quoted.append(String.format("\\u%04x", point));
            }
        });
        boolean cut = text.codePointCount(0, text.length()) > MAXIMUM_LENGTH;
        return quoted.append(cut ? "...'" : "'").toString();
    }

    /** A number of bytes, in the largest unit that is exact. */
    public static String size(int bytes) {
        if (bytes % (1 << 20) == 0) {
            return (bytes >> 20) + " MiB";
        }
        return bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " bytes";
    }

    private static boolean isPrintable(int point) {
        int type = Character.getType(point);
        return type != Character.CONTROL
                && type != Character.FORMAT
                && type != Character.SURROGATE
                && type != Character.LINE_SEPARATOR
                && type != Character.PARAGRAPH_SEPARATOR;
    }
}
