package io.parley.cluster;

import io.parley.broker.journal.JournalException;
import io.parley.broker.journal.chronicle.JournalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;

/** Ratis's own directory, as it is while Ratis is not running. */
record RaftFiles(Path directory) {
    /**
     * Checks that the node has not lost what it promised to others, and says whether the log ends in an entry that a
     * crash cut short. Ratis refuses such a log unless it is told to drop all that it cannot read, which would hide
     * real damage too.
     *
     * @param records how many the journal has. They were committed, so none can be in a torn entry or after it.
     */
    boolean isTorn(NodeState state, long records) throws IOException {
        Path current = directory.resolve(state.cluster().toString()).resolve("current");
        if (state.stage() == NodeState.Stage.MEMBER && !Files.exists(current.resolve("raft-meta"))) {
            throw new JournalException("The Raft log in " + directory + " is missing. " + NodeFiles.WIPE_IT);
        }
        AtomicLong covered = new AtomicLong(Math.max(state.mark().records(), state.copiedRecords()));
        boolean torn = false;
        for (LogSegmentPath segment : segments()) {
            try {
                read(
                        segment,
                        CorruptionPolicy.EXCEPTION,
                        entry -> covered.accumulateAndGet(recordsUpTo(entry), Math::max));
            } catch (IOException | IllegalStateException | IndexOutOfBoundsException e) {
                if (!String.valueOf(segment.getPath().getFileName()).startsWith("log_inprogress_")) {
                    throw damaged(segment.getPath(), e.toString());
                }
                torn = true;
            }
        }
        if (covered.get() < records) {
            throw damaged(directory, "it ends before the journal does");
        }
        return torn;
    }

    private static void read(LogSegmentPath segment, CorruptionPolicy policy, Consumer<LogEntryProto> reader)
            throws IOException {
        LogSegment.readSegmentFile(
                segment.getPath().toFile(), segment.getStartEnd(), RatisSettings.LARGEST_ENTRY, policy, null, reader);
    }

    private static long recordsUpTo(LogEntryProto logged) {
        return logged.hasStateMachineLogEntry()
                        && Entry.decode(logged.getStateMachineLogEntry().getLogData()) instanceof Entry.Piece piece
                        && piece.last()
                ? piece.part().after()
                : 0;
    }

    private static JournalException damaged(Path place, String reason) {
        return new JournalException("The Raft log " + place + " is damaged: " + reason + ". " + NodeFiles.WIPE_IT);
    }

    /**
     * Makes the log fit a copy of the journal. One that has the copy's mark stays, since the leader may count on its
     * later entries. Any other is too old or in conflict, and only the term, the vote and the members stay.
     */
    void fitTo(Mark mark) throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        for (LogSegmentPath segment : segments()) {
            read(segment, CorruptionPolicy.WARN_AND_RETURN, entry -> {
                if (TermIndex.valueOf(entry).equals(mark.termIndex())) {
                    found.set(true);
                }
            });
        }
        if (!found.get()) {
            deleteEntries();
        }
    }

    private void deleteEntries() throws IOException {
        for (LogSegmentPath segment : segments()) {
            Files.delete(segment.getPath());
            JournalFiles.sync(Objects.requireNonNull(segment.getPath().getParent()));
        }
    }

    private List<LogSegmentPath> segments() throws IOException {
        if (!Files.exists(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(directory)) {
            return files.map(LogSegmentPath::matchLogSegment)
                    .filter(Objects::nonNull)
                    .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
                    .toList();
        }
    }
}
