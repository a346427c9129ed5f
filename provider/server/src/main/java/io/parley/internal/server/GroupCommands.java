package io.parley.internal.server;

import static io.parley.internal.server.CommandContext.wrongUsage;
import static io.parley.internal.server.QueueCommands.nameOf;

import io.parley.broker.Management;
import io.parley.broker.management.BranchStatus;
import io.parley.broker.management.DatabaseXids;
import io.parley.broker.management.DialogFilter;
import io.parley.broker.management.GroupStatus;
import io.parley.broker.management.ManagementException;
import io.parley.broker.management.MessageView.FailureCause;
import io.parley.broker.management.Page;
import io.parley.broker.management.QueueDetails;
import io.parley.internal.server.terminal.CauseLines;
import io.parley.internal.server.terminal.TextTable;
import io.parley.protocol.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on groups. */
final class GroupCommands {
    private GroupCommands() {}

    private static TextTable<GroupStatus> withReason(TextTable<GroupStatus> table) {
        return table.column("Group", GroupStatus::id)
                .column("Messages", GroupStatus::messages)
                .column("Has state", GroupStatus::hasState)
                .column("Why", GroupStatus::explanation);
    }

    @Command(
            name = "groups",
            description = "Lists a queue's groups.",
            footer = {"  parley groups orders", "  parley groups orders --json --limit 1000"})
    static int groups(
            @Parameters(index = "0", paramLabel = "QUEUE", description = QueueCommands.QUEUE) String queue,
            @Mixin Listing listing) {
        TextTable<GroupStatus> table = withReason(new TextTable<>());
        return listing.print(
                "No groups.", table::asRows, (management, cursor, most) -> management.groups(queue, cursor, most));
    }

    @Command(
            name = "stuck",
            description = {
                "Lists the groups that are stuck, and why.",
                "Those of a queue that fail with the same cause share a line, and come first.",
                "Last come the queues that only processors read, if messages without a group wait there."
            },
            footer = {"  parley stuck", "  parley stuck orders --each"})
    static int stuck(
            @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Only those of this queue or subscription.")
                    @Nullable
                    String queue,
            @Option(names = "--each", description = "Gives each group a line of its own, as --json does.") boolean each,
            @Mixin Listing listing) {
        String none = "No group is stuck.";
        if (each || listing.context.json) {
            TextTable<GroupStatus> table = withReason(new TextTable<GroupStatus>().column("Queue", GroupStatus::queue));
            return listing.print(
                    none, table::asRows, (management, cursor, most) -> management.stuck(queue, cursor, most));
        }
        TextTable<GroupStatus.ByCause> table = new TextTable<GroupStatus.ByCause>()
                .column("Queue", line -> line.example().queue())
                .column(
                        "Group",
                        line -> line.groups() == 1 ? line.example().id() : TextTable.textOf(line.groups()) + " groups")
                .column("Messages", line -> line.groups() == 1 ? line.example().messages() : Optional.empty())
                .column("Has state", line -> line.groups() == 1 ? line.example().hasState() : Optional.empty())
                .column("Why", line -> line.groups() == 1 ? line.example().explanation() : explainAll(line.example()));
        return listing.print(
                none, table::asRows, (management, cursor, most) -> stuckByCause(management, queue, cursor, most));
    }

    /** A broker of the first release knows no causes, and refuses the call. */
    private static Page<GroupStatus.ByCause> stuckByCause(
            Management management, @Nullable String queue, @Nullable String cursor, int most) {
        try {
            return management.stuckByCause(queue, cursor, most);
        } catch (ManagementException e) {
            if (e.kind() != ManagementException.Kind.INVALID) {
                throw e;
            }
            return management.stuck(queue, cursor, most).map(group -> new GroupStatus.ByCause(group, 1));
        }
    }

    private static String explainAll(GroupStatus example) {
        FailureCause cause = example.cause().orElseThrow();
        // The command is meant to be pasted, and a shell could take other characters for anything.
        String queue = example.queue().matches("\\w[\\w./:-]*") ? example.queue() : "QUEUE";
        return "They fail as " + Text.quote(example.id()) + " did, with " + cause.summary()
                + ". To retry them now: parley resume " + queue + " --cause " + cause.id();
    }

    /** The arguments that name one group. */
    static final class NamedGroup {
        @Parameters(index = "0", paramLabel = "QUEUE", description = QueueCommands.QUEUE)
        String queue = "";

        @Parameters(index = "1", paramLabel = "GROUP", description = "The group's id.")
        String id = "";

        GroupStatus status(CommandContext context) {
            return context.management().why(queue, id);
        }

        /** Reports an action, or else how the group stands. */
        int reportAction(CommandContext context, boolean done, String verb) {
            return context.reportAction(
                    done, verb + " " + this + ".", () -> status(context).explanation());
        }

        @Override
        public String toString() {
            return "group " + Text.quote(id) + " of " + nameOf(queue);
        }
    }

    @Command(
            name = "why",
            description = "Says why a group is not moving.",
            footer = {"  parley why orders customer-7", "  parley why orders customer-7 --json"})
    static int why(@Mixin NamedGroup group, @Mixin CommandContext context) {
        GroupStatus status = group.status(context);
        if (!context.json) {
            context.terminal.print(
                    isKnown(status, context.management())
                            ? status.explanation()
                            : "No group with this id is known. The id may be misspelt, or the group has drained.");
            context.terminal.print("");
        }
        Optional<DatabaseXids> xids = status.branchStatus().map(BranchStatus::inDatabases);
        TextTable<GroupStatus> table = new TextTable<GroupStatus>()
                .column("Reason", GroupStatus::reason)
                .column("Messages", GroupStatus::messages)
                .column("Has state", GroupStatus::hasState)
                .column("Idle since", GroupStatus::idleSince)
                .column(
                        "Timers",
                        found -> found.timers().isEmpty()
                                ? Optional.empty()
                                : found.timers().entrySet().stream()
                                        .map(timer -> Text.quote(timer.getKey()) + " at "
                                                + TextTable.textOf(timer.getValue()))
                                        .toList())
                .column("Holder", GroupStatus::holder)
                .column("Holder's id", GroupStatus::holderId)
                .column("Since", GroupStatus::since)
                .column("Branch", GroupStatus::branch)
                .column("Owner", found -> found.branchStatus().map(BranchStatus::owner))
                .column("In PostgreSQL", found -> xids.map(DatabaseXids::postgreSql))
                .column("In MariaDB", found -> xids.map(DatabaseXids::mariaDb))
                .column("In H2", found -> xids.map(DatabaseXids::h2))
                .column("Attempts", GroupStatus::attempts)
                .column("Next retry in", GroupStatus::retryIn)
                .column("What helps", GroupCommands::advice);
        int exit = context.show(status, table);
        if (!context.json) {
            status.cause().map(CauseLines::of).ifPresent(lines -> lines.forEach(context.terminal::print));
        }
        return exit;
    }

    /** An open dialog keeps a group's id valid, though the group has nothing else. */
    private static boolean isKnown(GroupStatus status, Management management) {
        DialogFilter inGroup = DialogFilter.ALL.inGroup(status.queue(), status.id());
        return status.reason() != GroupStatus.Reason.EMPTY
                || status.hasState()
                || Page.all(after -> management.dialogs(inGroup, after, 0))
                        .findAny()
                        .isPresent();
    }

    private static Optional<String> advice(GroupStatus status) {
        boolean committed =
                status.branchStatus().map(BranchStatus::state).equals(Optional.of(BranchStatus.State.COMMITTED));
        String advice = switch (status.reason()) {
            case IN_DOUBT ->
                "Start its transaction manager, so that it recovers. The last resort is: parley "
                        + (committed ? "forget" : "decide");
            case HELD -> "If the holder hangs: parley roll-back QUEUE GROUP";
            case PARKED, BACKING_OFF -> "See the message with parley browse, and then resume or skip it";
            case DAMAGED ->
                "To give up what is damaged: parley "
                        + (status.firstMessage().isPresent() ? "skip" : "delete-state")
                        + " QUEUE GROUP";
            case QUEUE_STOPPED, QUEUE_PAUSED -> "parley resume QUEUE";
            case NO_CONSUMER, NOT_SELECTED -> "Start a consumer that takes its messages";
            case UNGROUPED -> "Have their sender set JMSXGroupID, and take these with parley receive";
            case ELSEWHERE -> "Ask the broker that it lives on, or see parley routes";
            case EMPTY, DELAYED, READY -> "";
        };
        return advice.isEmpty() ? Optional.empty() : Optional.of(advice);
    }

    @Command(
            name = "park",
            description = {"Holds a group back until it is resumed.", "It must have a message waiting, and not be held."
            },
            footer = {"  parley park orders customer-7", "  parley resume orders customer-7"})
    static int park(@Mixin NamedGroup group, @Mixin CommandContext context) {
        return group.reportAction(context, context.management().park(group.queue, group.id), "Parked");
    }

    @Command(
            name = "resume",
            description = {
                "Resumes a group, many stuck groups, or a queue.",
                "A group is tried at once, with fresh attempts."
            },
            footer = {
                "  parley resume orders customer-7    # a group that is parked or has failed",
                "  parley resume orders --all         # every such group",
                "  parley resume orders --cause ID    # those that stuck lists under a cause",
                "  parley resume orders               # a queue that is paused or stopped"
            })
    static int resume(
            @Parameters(index = "0", paramLabel = "QUEUE", description = QueueCommands.QUEUE) String queue,
            @Parameters(index = "1", arity = "0..1", paramLabel = "GROUP", description = "The group's id.") @Nullable
                    String id,
            @Option(names = "--all", description = "Resumes every group that is parked or has failed.") boolean all,
            @Option(names = "--cause", paramLabel = "ID", description = "Resumes the groups that fail with this cause.")
                    @Nullable
                    String cause,
            @Mixin CommandContext context) {
        if (id != null && all) {
            throw wrongUsage("Give a group or --all, not both");
        } else if (cause != null && (id != null || all)) {
            throw wrongUsage("--cause goes with neither a group nor --all");
        } else if (cause != null) {
            return context.runInSteps(
                    "Groups resumed", "", after -> context.management().resumeByCause(queue, cause, after));
        } else if (all) {
            return context.runInSteps(
                    "Groups resumed",
                    "which are being moved",
                    after -> context.management().resumeAll(queue, after));
        } else if (id != null) {
            NamedGroup group = new NamedGroup();
            group.queue = queue;
            group.id = id;
            return group.reportAction(context, context.management().resume(queue, id), "Resumed");
        }
        return context.reportAction(context.management().resumeQueue(queue), "Resumed " + nameOf(queue) + ".", () -> {
            QueueDetails details = context.management().inspect(queue);
            return "The queue is neither paused nor stopped."
                    + (details.parkedGroups() + details.backingOffGroups() > 0
                            ? " To resume its groups, add --all."
                            : "");
        });
    }

    @Command(
            name = "skip",
            description = {"Dead-letters a group's first message.", "The group then carries on without it."},
            footer = {"  parley browse orders customer-7 --limit 1", "  parley skip orders customer-7 --message 1"})
    static int skip(
            @Mixin NamedGroup group,
            @Option(
                            names = "--message",
                            paramLabel = "ID",
                            description = "Only if the first has this id, as browse lists it.")
                    @Nullable
                    Long message,
            @Mixin Confirmation confirmation,
            @Mixin CommandContext context) {
        GroupStatus status = group.status(context);
        if (status.firstMessage().isEmpty()) {
            return context.reportAction(false, "", status::explanation);
        }
        long first = message != null ? message : status.firstMessage().get();
        confirmation.ask(context, () -> "Let " + group + " carry on without message " + first + "?");
        return context.reportAction(
                context.management().skip(group.queue, group.id, first),
                (status.reason() == GroupStatus.Reason.DAMAGED ? "Discarded" : "Dead-lettered") + " message " + first
                        + " of " + group + ".",
                () -> "Message " + first + " is not the group's first, or a session has taken the group.");
    }

    @Command(
            name = "roll-back",
            description = {
                "Rolls back the holder of a group.",
                "All of that unit of work is undone, and its messages spend no attempt. A branch in doubt needs decide."
            },
            footer = "  parley roll-back orders customer-7")
    static int rollBack(
            @Mixin NamedGroup group,
            @Option(
                            names = "--holder",
                            paramLabel = "ID",
                            description = "Only if the holder has this id, as why shows it.")
                    @Nullable
                    String holderId,
            @Mixin Confirmation confirmation,
            @Mixin CommandContext context) {
        GroupStatus status = group.status(context);
        String otherHolder = "That unit of work no longer holds the group. ";
        if (status.holder().isEmpty()) {
            return context.reportAction(false, "", status::explanation);
        } else if (holderId != null && !status.holderId().equals(Optional.of(holderId))) {
            return context.reportAction(false, "", () -> otherHolder + status.explanation());
        }
        confirmation.ask(context, () -> status.explanation() + " Roll back that holder of " + group + "?");
        return context.reportAction(
                context.management()
                        .rollBackHolder(group.queue, group.id, status.holderId().orElse(null)),
                "Rolled back the holder of " + group + ".",
                () -> {
                    GroupStatus now = group.status(context);
                    return (now.holderId().equals(status.holderId()) ? "" : otherHolder) + now.explanation();
                });
    }
}
