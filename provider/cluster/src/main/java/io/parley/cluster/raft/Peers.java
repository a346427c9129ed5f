package io.parley.cluster;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.thirdparty.com.google.common.base.Throwables;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.function.CheckedFunction;
import org.jspecify.annotations.Nullable;

/** This node's calls on the others, outside of Raft itself. Each makes a new connection, and is tried once. */
final class Peers {
    /**
     * What a node says of the cluster that it is in.
     *
     * @param settled false while the members are being changed
     */
    record Account(Member node, RaftGroupId group, boolean leads, List<Member> members, boolean settled) {}

    /**
     * What the nodes say together.
     *
     * @param best the leader's account if there is one, or else that of any node that is in a cluster
     * @param unreached why each of those that did not answer did not
     */
    record Survey(@Nullable Account best, Map<Member, String> unreached) {
        String describeUnreached() {
            return unreached.entrySet().stream()
                    .map(node -> node.getKey() + " (" + node.getValue() + ")")
                    .collect(Collectors.joining(", "));
        }
    }

    private final RatisSettings settings;
    private final BooleanSupplier stopping;

    Peers(RatisSettings settings, BooleanSupplier stopping) {
        this.settings = settings;
        this.stopping = stopping;
    }

    /** Asks these nodes, and the members that they name, until it finds a leader. */
    Survey survey(Collection<Member> known) {
        ArrayDeque<Member> unasked = new ArrayDeque<>(known);
        Set<Member> asked = new HashSet<>(Set.of(settings.self()));
        Map<Member, String> unreached = new LinkedHashMap<>();
        Account best = null;
        while (!unasked.isEmpty() && (best == null || !best.leads)) {
            Member node = unasked.remove();
            try {
                Optional<Account> account = asked.add(node) ? ask(node) : Optional.empty();
                if (account.isPresent()) {
                    best = account.get();
                    unasked.addAll(best.members);
                }
            } catch (IOException e) {
                unreached.put(node, reasonFor(e));
            }
        }
        return new Survey(best, unreached);
    }

    static String reasonFor(Exception failure) {
        Throwable cause = Throwables.getRootCause(failure);
        if (cause instanceof ConnectException) {
            return "connection refused";
        }
        return cause.getMessage() == null ? cause.toString() : cause.getMessage();
    }

    /** Empty if the node is in no cluster. */
    Optional<Account> ask(Member node) throws IOException {
        return call(node, RaftGroupId.randomId(), client -> {
            List<RaftGroupId> groups =
                    client.getGroupManagementApi(node.id()).list().getGroupIds();
            if (groups.isEmpty()) {
                return Optional.empty();
            }
            GroupInfoReply info = client.getGroupManagementApi(node.id()).info(groups.get(0));
            return Optional.of(new Account(
                    node,
                    groups.get(0),
                    info.getRoleInfoProto().getRole() == RaftPeerRole.LEADER,
                    info.getGroup().getPeers().stream().map(Member::of).toList(),
                    info.getConf().filter(conf -> conf.getOldPeersCount() > 0).isEmpty()));
        });
    }

    /** If this fails for lack of time, the leader may still go through with it. */
    void changeMembers(Account leader, List<Member> to) throws IOException {
        Consensus.require(call(
                leader.node,
                leader.group,
                client -> client.admin().setConfiguration(Consensus.change(leader.members, to))));
    }

    /** Receives a copy of a node's journal, with the state that the node proposes as the function amends it. */
    void copy(Member source, RaftGroupId group, NodeFiles files, UnaryOperator<NodeState> amend) throws IOException {
        try {
            call(source, group, client -> {
                DataInputStream in = new DataInputStream(new Download(client, source));
                NodeState state = amend.apply(NodeState.decode(in.readNBytes(in.readInt()), "The copy from " + source));
                files.receive(in, state);
                return state;
            });
        } catch (IOException e) {
            files.discardCopy();
            throw e;
        }
    }

    private <T> T call(Member node, RaftGroupId group, CheckedFunction<RaftClient, T, IOException> call)
            throws IOException {
        requireRunning();
        try (RaftClient client = RaftClient.newBuilder()
                .setRaftGroup(RaftGroup.valueOf(group, node.peer()))
                .setLeaderId(node.id())
                .setRetryPolicy(RetryPolicies.noRetry())
                .setProperties(RatisSettings.properties())
                .setParameters(settings.parameters(() -> false))
                .build()) {
            return call.apply(client);
        }
    }

    private void requireRunning() throws IOException {
        if (stopping.getAsBoolean()) {
            throw new IOException("This node is stopping");
        }
    }

    /** The reading end of {@link Copies}. */
    private final class Download extends InputStream {
        private final RaftClient client;
        private final Member source;
        private final UUID copy = UUID.randomUUID();
        private InputStream piece = InputStream.nullInputStream();
        private long offset;

        Download(RaftClient client, Member source) {
            this.client = client;
            this.source = source;
        }

        @Override
        public int read() throws IOException {
            return current().read();
        }

        @Override
        public int read(byte[] into, int at, int most) throws IOException {
            return current().read(into, at, most);
        }

        private InputStream current() throws IOException {
            if (piece.available() == 0) {
                requireRunning();
                Message request = Message.valueOf(new Copies.Request(settings.self(), copy, offset).encode());
                ByteString bytes = Consensus.require(client.io().sendStaleRead(request, -1, source.id()))
                        .getMessage()
                        .getContent();
                offset += bytes.size();
                piece = bytes.newInput();
            }
            return piece;
        }
    }
}
