package io.parley.catalog;

/** Something that the broker stores for dialogs to use. Declaring another of the same kind and name replaces it. */
public sealed interface Declaration permits Service, Contract, MessageType, PriorityRule {
    /** Compared exactly, so case matters. */
    String name();
}
