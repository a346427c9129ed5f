package io.parley.server.operator;

import io.parley.broker.Management;
import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.ConnectionStatus;
import io.parley.broker.management.Overview;
import io.parley.broker.management.Page;
import io.parley.broker.management.TransactionStatus;
import io.parley.protocol.BranchId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands on the broker as a whole, its connections and their transactions. */
final class BrokerCommands {
    private BrokerCommands() {}

    @Command(name = "status", description = "Shows the broker's totals, and its room.", footer = "  parley status")
    static final class Status extends ManagingCommand {
        @Override
        int run(Management management) {
            Table<Overview> table = new Table<Overview>()
                    .with("Up for", Overview::uptime)
                    .with("Connections", Overview::connections)
                    .with("Queues", Overview::queues)
                    .with("Messages", Overview::depth)
                    .with("Dead letters", Overview::deadLetters)
                    .with("Groups", Overview::groups)
                    .with("  free", Overview::freeGroups)
                    .with("  held", Overview::heldGroups)
                    .with("  backing off", Overview::backingOffGroups)
                    .with("  parked", Overview::parkedGroups)
                    .with("Sides of dialogs", Overview::dialogs)
                    .with("Branches in doubt", Overview::inDoubt)
                    .with("Since the start", broker -> QueueCommands.textOf(broker.traffic()))
                    .with(
                            "Memory",
                            broker -> size(broker.memoryBytes()) + " of " + size(broker.memoryBudgetBytes())
                                    + warning(broker.shortOfMemory()))
                    .with("Disk", broker -> size(broker.diskRoomBytes()) + " to spare" + warning(broker.shortOfDisk()));
            return show(management.overview(), table);
        }

        private static String size(long bytes) {
            return Table.textOf(bytes >> 20) + " MiB";
        }

        private static String warning(boolean isShort) {
            return isShort ? " (SHORT: sends wait, and may be refused)" : "";
        }
    }

    @Command(name = "connections", description = "Lists the connections.", footer = "  parley connections")
    static final class Connections extends Listing<ConnectionStatus> {
        Connections() {
            super(
                    "No connections.",
                    new Table<ConnectionStatus>()
                            .with("Id", connection -> Long.toString(connection.id()))
                            .with("Origin", ConnectionStatus::origin)
                            .with("User", ConnectionStatus::user)
                            .with("Client id", ConnectionStatus::clientId)
                            .with("Since", ConnectionStatus::since)
                            .with("Sessions", ConnectionStatus::sessions)
                            .with("Consumers", ConnectionStatus::consumers)
                            .with("Held", ConnectionStatus::heldGroups));
        }

        @Override
        Page<ConnectionStatus> fetch(Management management, @Nullable String cursor, int most) {
            return management.connections(cursor, most);
        }
    }

    @Command(
            name = "transactions",
            description = "Lists the open units of work, oldest first.",
            footer = {
                "  parley transactions --limit 5",
                "  parley transactions --json    # with the groups that each holds"
            })
    static final class Transactions extends Listing<TransactionStatus> {
        Transactions() {
            super(
                    "No unit of work is open.",
                    new Table<TransactionStatus>()
                            .with("Since", TransactionStatus::since)
                            .with("State", TransactionStatus::state)
                            .with("Received", TransactionStatus::messages)
                            .with("Held", TransactionStatus::heldGroups)
                            .with("Holder", TransactionStatus::holder));
        }

        @Override
        Page<TransactionStatus> fetch(Management management, @Nullable String cursor, int most) {
            return management.transactions(cursor, most);
        }
    }

    @Command(
            name = "in-doubt",
            description = "Lists the XA branches that wait for their manager.",
            footer = "  parley in-doubt")
    static final class InDoubt extends Listing<BranchStatus> {
        InDoubt() {
            super(
                    "No branch is in doubt.",
                    new Table<BranchStatus>()
                            .with("Prepared", BranchStatus::preparedAt)
                            .with("State", BranchStatus::state)
                            .with("Xid", BranchStatus::xid)
                            .with("Holds", BranchStatus::groups));
        }

        @Override
        Page<BranchStatus> fetch(Management management, @Nullable String cursor, int most) {
            return management.inDoubt(cursor, most);
        }
    }

    @Command(
            name = "decide",
            description = {
                "Commits or rolls back an XA branch in doubt.",
                "Its transaction manager may have decided otherwise for the database, so find out what happened there first."
            },
            footer = {"  parley in-doubt", "  parley decide 131077:00ff01:02 commit"})
    @SuppressWarnings("NullAway.Init") // Picocli sets what is required.
    static final class Decide extends ManagingCommand {
        enum Decision {
            COMMIT,
            ROLLBACK
        }

        @Parameters(index = "0", paramLabel = "XID", description = "As in-doubt lists it.")
        BranchId xid;

        @Parameters(index = "1", paramLabel = "DECISION", description = "commit or rollback.")
        Decision decision;

        @Mixin
        Confirmation confirmation = new Confirmation();

        @Override
        int run(Management management) {
            boolean commit = decision == Decision.COMMIT;
            confirmation.ask(
                    terminal,
                    () -> (commit ? "Commit" : "Roll back") + " the branch " + xid
                            + ", whatever its other resources do?");
            return outcome(
                    management.decideHeuristically(xid, commit),
                    (commit ? "Committed" : "Rolled back") + " the branch " + xid + ".",
                    () -> "No branch with that Xid is in doubt.");
        }
    }
}
