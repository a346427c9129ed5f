package io.parley.broker.management;

/** How an operator ends a side of a dialog. The messages that were waiting for that side become dead letters. */
public enum Ending {
    /** The other side receives EndDialog. */
    END,
    /** The other side receives an Error, with the code -3. */
    ERROR,
    /** The other side is told nothing. */
    CLEAN_UP
}
