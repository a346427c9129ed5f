package io.parley.broker.selector;

import io.parley.protocol.Limits;
import io.parley.protocol.message.Headers;
import org.jspecify.annotations.Nullable;

/** A parsed Jakarta Messaging selector. It is immutable, and equal to any other of the same text. */
public final class Selector {
    private static final int MAXIMUM_LENGTH = Limits.SELECTOR_CHARACTERS;

    private final String text;
    private final Expression condition;

    private Selector(String text, Expression condition) {
        this.text = text;
        this.condition = condition;
    }

    /**
     * Parses a selector. A blank one matches every message. A name in double quotes may hold any character.
     *
     * @throws SelectorException if the syntax or the types are wrong, or the text is longer than 16,384 characters or
     *     nested more than 100 deep
     */
    public static Selector parse(String text) {
        if (text.length() > MAXIMUM_LENGTH) {
            throw new SelectorException(text, MAXIMUM_LENGTH, "it is longer than " + MAXIMUM_LENGTH + " characters");
        }
        return new Selector(text, new Parser(new Lexer(text)).selector());
    }

    /** Tells whether the condition is true of the message, rather than false or unknown. Never throws. */
    public boolean matches(Headers headers) {
        return condition.evaluate(headers) instanceof Boolean truth && truth;
    }

    /** The text as it was given. */
    public String text() {
        return text;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Selector selector && text.equals(selector.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
