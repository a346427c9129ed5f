package io.parley.catalog;

/** Something that the broker stores for dialogs to use. Declaring another of the same kind and name replaces it. */
public sealed interface Declaration permits Service, Contract, MessageType, PriorityRule {
    /** The most contracts that a service can accept, and the most types that a contract can have. */
    int MOST_NAMES = 10_000;

    /** Compared exactly, so case matters. */
    String name();
}
