package io.parley.catalog;

import java.util.Arrays;
import java.util.Set;

/**
 * One end that dialogs can have. Start from {@link #named}.
 *
 * @param queue where its messages arrive; several services may share one
 * @param contracts those on which others may begin a dialog with it
 * @param selfEnding whether the broker ends its side for it, as plain JMS code needs
 */
public record Service(String name, String queue, Set<String> contracts, boolean selfEnding) implements Declaration {

    public Service {
        Names.check("service", name);
        Names.check("service's queue", queue);
        contracts = Set.copyOf(contracts);
        Names.checkCount("contracts", contracts.size());
        contracts.forEach(contract -> Names.check("contract", contract));
    }

    /** A service with a queue of the same name, which accepts the default contract. */
    public static Service named(String name) {
        return new Service(name, name, Set.of(Contract.DEFAULT), false);
    }

    /** Gives it another queue. */
    public Service onQueue(String other) {
        return new Service(name, other, contracts, selfEnding);
    }

    /** Makes it accept just these contracts. With none, it can only begin dialogs. */
    public Service accepting(String... accepted) {
        return new Service(name, queue, Set.copyOf(Arrays.asList(accepted)), selfEnding);
    }

    /** Hides EndDialog from it, and has the broker end its side once the messages before that are settled. */
    public Service endingItself() {
        return new Service(name, queue, contracts, true);
    }
}
