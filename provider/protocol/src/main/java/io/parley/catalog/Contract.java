package io.parley.catalog;

import java.util.HashMap;
import java.util.Map;

/** The message types of a dialog, and which side may send each. Start from {@link #named}. */
public record Contract(String name, Map<String, SentBy> types) implements Declaration {
    /** The contract of a dialog that names none. It is always there, and lets either side send any type. */
    public static final String DEFAULT = "DEFAULT";

    /** Who may send a type. The order is part of the wire and journal formats. */
    public enum SentBy {
        INITIATOR,
        TARGET,
        ANY
    }

    public Contract {
        Names.check("contract", name);
        if (name.equals(DEFAULT)) {
            throw new IllegalArgumentException("The contract " + DEFAULT + " is built in");
        }
        types = Map.copyOf(types);
        Names.checkCount("message types", types.size());
        types.keySet().forEach(MessageType::checkName);
    }

    /** A contract with no types yet. */
    public static Contract named(String name) {
        return new Contract(name, Map.of());
    }

    /** Adds a type. One that has no {@link MessageType} declaration may have any body. */
    public Contract with(String type, SentBy sender) {
        Map<String, SentBy> more = new HashMap<>(types);
        more.put(type, sender);
        return new Contract(name, more);
    }

    /** Whether that side may send the type. */
    public boolean allows(String type, boolean initiator) {
        SentBy sender = types.get(type);
        return sender == SentBy.ANY || sender == (initiator ? SentBy.INITIATOR : SentBy.TARGET);
    }
}
