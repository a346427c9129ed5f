package io.parley.tck.support;

/** The two ways in which a client reaches a broker. */
public enum Link {
    EMBEDDED,
    TCP
}
