package io.parley.catalog;

import org.jspecify.annotations.Nullable;

/**
 * Sets the JMS priority of the messages that one side of a dialog receives, when that side is made. Of the rules that
 * match, one that names the contract comes first, then one that names the local service, then the remote one. Start
 * from {@link #named}.
 */
public record PriorityRule(
        String name,
        int priority,
        @Nullable String contract,
        @Nullable String localService,
        @Nullable String remoteService)
        implements Declaration {

    public PriorityRule {
        Names.check("priority rule", name);
        Names.checkIfGiven("contract", contract);
        Names.checkIfGiven("service", localService);
        Names.checkIfGiven("service", remoteService);
        if (priority < 0 || priority > 9) {
            throw new IllegalArgumentException("A priority is from 0 to 9, not " + priority);
        }
    }

    /** A rule that matches every side of every dialog. */
    public static PriorityRule named(String name, int priority) {
        return new PriorityRule(name, priority, null, null, null);
    }

    /** Narrows it to one contract. */
    public PriorityRule forContract(String only) {
        return new PriorityRule(name, priority, only, localService, remoteService);
    }

    /** Narrows it to the sides of one service. */
    public PriorityRule forLocalService(String only) {
        return new PriorityRule(name, priority, contract, only, remoteService);
    }

    /** Narrows it to the sides that talk to one service. */
    public PriorityRule forRemoteService(String only) {
        return new PriorityRule(name, priority, contract, localService, only);
    }
}
