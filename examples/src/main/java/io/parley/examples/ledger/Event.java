package io.parley.examples.ledger;

import java.math.BigDecimal;

/** Money paid into an account, or out of it if the amount is negative. */
record Event(String account, BigDecimal amount) {}
