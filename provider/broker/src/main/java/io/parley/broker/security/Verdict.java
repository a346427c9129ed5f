package io.parley.broker.security;

import io.parley.broker.engine.Rights;
import io.parley.protocol.Fault;

/** The answer to a login. */
public sealed interface Verdict {
    record Accepted(Rights rights) implements Verdict {}

    record Refused(Fault fault, String reason) implements Verdict {}
}
