package io.parley.broker.engine;

/**
 * The room that a request would take up, at most.
 *
 * @param finishing whether it finishes work that is already here, and so may use what is held back from new work
 */
record Need(long diskBytes, long memoryBytes, boolean finishing) {
    static final Need NOTHING = new Need(0, 0, true);
}
