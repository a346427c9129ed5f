package io.parley.examples.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;

/** An account's group state: how many events it has seen, and their sum. */
record Balance(long events, BigDecimal amount) {
    static final Balance ZERO = new Balance(0, BigDecimal.ZERO);

    Balance plus(BigDecimal change) {
        return new Balance(events + 1, amount.add(change));
    }

    byte[] encode() {
        return (events + " " + amount).getBytes(UTF_8);
    }

    static Balance decode(byte[] state) {
        String[] fields = new String(state, UTF_8).split(" ", 2);
        return new Balance(Long.parseLong(fields[0]), new BigDecimal(fields[1]));
    }
}
