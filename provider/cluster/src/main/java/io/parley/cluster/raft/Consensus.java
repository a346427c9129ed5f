package io.parley.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.broker.journal.JournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;

/** One run of this node's Ratis server, in Parley's terms. Any thread may call it, even once it is closed. */
final class Consensus implements AutoCloseable {
    /** A follower under load is always up to a few entries behind, and this is well over that. */
    static final long USUAL_LAG = 256;

    private final RaftServer server;
    private final RaftServer.Division division;
    private final RaftGroupId group;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();

    Consensus(RatisSettings settings, NodeFiles files, boolean torn, Applier machine) throws IOException {
        NodeState state = files.state();
        group = state.group();
        // All but the founder learn the members from the log.
        List<Member> members = state.stage() == NodeState.Stage.FOUNDING ? List.of(state.self()) : List.of();
        server = start(settings, files, torn, RaftGroup.valueOf(group, Member.asPeers(members)), machine);
        division = server.getDivision(group);
    }

    /** Starts a server that is in no cluster. It has no vote, and only tells its peers that it is empty. */
    static RaftServer startEmpty(RatisSettings settings, NodeFiles files) throws IOException {
        return start(settings, files, false, null, null);
    }

    private static RaftServer start(
            RatisSettings settings, NodeFiles files, boolean torn, @Nullable RaftGroup group, @Nullable Applier machine)
            throws IOException {
        RaftServer server = RaftServer.newBuilder()
                .setServerId(settings.self().id())
                .setGroup(group)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachineRegistry(id -> requireNonNull(machine))
                .setProperties(settings.properties(files.log.directory(), torn))
                .setParameters(settings.parameters(() -> machine != null && machine.hasLogFailed()))
                .build();
        try {
            server.start();
            return server;
        } catch (IOException | RuntimeException e) {
            server.close();
            Throwable cause = Throwables.getRootCause(e);
            throw cause instanceof SocketException
                    ? new UncheckedIOException(
                            "Cannot listen for the other nodes on "
                                    + settings.self().address() + ": " + cause,
                            new IOException(e))
                    : new JournalException("Cannot open the Raft log in " + files.log.directory() + ": " + cause, e);
        }
    }

    DivisionInfo info() {
        return division.getInfo();
    }

    long term() {
        return info().getCurrentTerm();
    }

    Optional<Member> leader() {
        RaftPeerId id = info().getLeaderId();
        return members().stream().filter(member -> member.id().equals(id)).findFirst();
    }

    /** While they are being changed, both the old and the new. */
    List<Member> members() {
        return division.getRaftConf().getAllPeers().stream()
                .map(Member::of)
                .sorted(Comparator.comparing(Member::name))
                .toList();
    }

    boolean isChangingMembers() {
        RaftConfiguration members = division.getRaftConf();
        return !members.getPreviousPeers().isEmpty()
                || members.getLogEntryIndex() > division.getRaftLog().getLastCommittedIndex();
    }

    /** How far each member was last heard to have committed, or -1. */
    Map<Member, Long> commitIndexes() {
        Collection<CommitInfoProto> heard = division.getCommitInfos();
        return members().stream()
                .collect(Collectors.toMap(
                        member -> member,
                        member -> heard.stream()
                                .filter(info -> info.getServer()
                                        .getId()
                                        .equals(member.id().toByteString()))
                                .mapToLong(CommitInfoProto::getCommitIndex)
                                .max()
                                .orElse(-1)));
    }

    /** How long ago a follower answered, and the last entry that it has synced. */
    record Follower(long silentMillis, long index) {}

    /** Empty unless this node leads. */
    Map<RaftPeerId, Follower> followers() {
        List<ServerRpcProto> heard = info().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] indexes = info().getFollowerMatchIndices();
        Map<RaftPeerId, Follower> followers = new HashMap<>();
        // The two are in the same order, unless the members or the leader have just changed.
        for (int at = 0; indexes != null && indexes.length == heard.size() && at < indexes.length; at++) {
            followers.put(
                    RaftPeerId.valueOf(heard.get(at).getId().getId()),
                    new Follower(heard.get(at).getLastRpcElapsedTimeMs(), indexes[at]));
        }
        return followers;
    }

    /** Completes with true once a majority has synced the entry, in its own term. False leaves its fate open. */
    CompletableFuture<Boolean> propose(Entry entry) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setLeaderId(server.getId())
                .setGroupId(group)
                .setCallId(calls.incrementAndGet())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(Entry.encode(entry)))
                .build();
        try {
            // The server would pass it to the division through another thread.
            return ((RaftClientAsynchronousProtocol) division)
                    .submitClientRequestAsync(request)
                    .handle((reply, failure) -> failure == null && reply.isSuccess() && term() == entry.term());
        } catch (IOException | IllegalStateException | CompletionException closing) {
            return CompletableFuture.completedFuture(false);
        }
    }

    void handOver(Member successor, long timeoutMillis) throws IOException {
        require(server.transferLeadership(new TransferLeadershipRequest(
                client, server.getId(), group, calls.incrementAndGet(), successor.id(), timeoutMillis)));
    }

    void changeMembers(List<Member> from, List<Member> to) throws IOException {
        require(server.setConfiguration(
                new SetConfigurationRequest(client, server.getId(), group, calls.incrementAndGet(), change(from, to))));
    }

    /** A change that is refused if another has come between. */
    static SetConfigurationRequest.Arguments change(List<Member> from, List<Member> to) {
        return SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(Member.asPeers(from))
                .setServersInNewConf(Member.asPeers(to))
                .build();
    }

    static RaftClientReply require(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw reply.getException() == null ? new IOException("Refused: " + reply) : reply.getException();
        }
        return reply;
    }

    /** Lets the entries up to this one go. The state machine must already give it as its snapshot. */
    @SuppressWarnings("FutureReturnValueIgnored") // Ratis logs a failure, and the next trim takes in this one.
    void trim(long index) {
        if (info().isAlive()) {
            division.getRaftLog().purge(index);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
