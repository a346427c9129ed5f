package io.parley.cluster;

import io.parley.broker.management.ClusterStatus;
import io.parley.broker.management.ClusterStatus.Role;
import io.parley.protocol.Event;
import io.parley.protocol.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/** Says how a node stands in its cluster, to operators and to clients. It never waits. */
record Standing(Member self, NodeFiles files, Supervisor supervisor) {
    ClusterStatus status() {
        Consensus consensus = supervisor.consensus().orElse(null);
        if (consensus == null || supervisor.isCopying() || files.state().stage() != NodeState.Stage.MEMBER) {
            long term = consensus == null ? 0 : consensus.term();
            return new ClusterStatus(self.name(), Role.JOINING, term, null, List.of(), false, List.of());
        }
        long term = consensus.term();
        Entry.Opening opening = supervisor.replica.mark().opening();
        // A leader counts once it serves, which its opening shows.
        Member leader = consensus
                .leader()
                .filter(elected -> elected.equals(self) ? supervisor.replica.leads() : opening.term() == term)
                .orElse(null);
        Role role = leader == null ? Role.CANDIDATE : leader.equals(self) ? Role.LEADER : Role.FOLLOWER;
        long committed = consensus.commitIndexes().values().stream().reduce(-1L, Math::max);
        Map<RaftPeerId, Consensus.Follower> heard = new HashMap<>();
        if (role == Role.LEADER) {
            heard.putAll(consensus.followers());
            heard.put(self.id(), new Consensus.Follower(0, committed));
        }
        List<ClusterStatus.Member> members = consensus.members().stream()
                .map(member -> describe(member, heard.get(member.id()), committed))
                .toList();
        return new ClusterStatus(
                self.name(),
                role,
                term,
                leader == null ? null : leader.name(),
                leader == null ? List.of() : opening.urls(),
                leader != null && committed - supervisor.replica.mark().index() <= Consensus.USUAL_LAG,
                members);
    }

    private static ClusterStatus.Member describe(Member member, Consensus.@Nullable Follower heard, long committed) {
        return heard == null
                ? new ClusterStatus.Member(member.name(), member.address(), null, null)
                : new ClusterStatus.Member(
                        member.name(), member.address(), Math.max(0, committed - heard.index()), heard.silentMillis());
    }

    Event.Elsewhere elsewhere() {
        ClusterStatus status = status();
        String doing = switch (status.role()) {
            case JOINING -> supervisor.joining.doing();
            case FOLLOWER -> "follows node " + Text.quote(String.valueOf(status.leader()));
            case CANDIDATE, LEADER -> "knows of no leader, which needs a majority of the nodes";
        };
        return new Event.Elsewhere(
                status.role() == Role.FOLLOWER ? status.leaderUrls() : List.of(),
                "Node " + Text.quote(self.name()) + " " + doing);
    }
}
