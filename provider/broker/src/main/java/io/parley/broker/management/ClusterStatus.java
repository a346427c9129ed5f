package io.parley.broker.management;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster as one of its nodes sees it.
 *
 * @param node the name of that node
 * @param term grows with each election
 * @param leader the node that serves clients, if one is known
 * @param leaderUrls where clients reach it
 * @param ready whether this node is a member, knows the leader, and has applied what it has heard to be committed
 * @param members empty while this node is joining
 * @param featureLevel that of this node's data
 * @param diskStalled whether a sync has been under way for seconds, so that this node has stopped taking part
 * @param defect what is wrong with this node's data, until a copy from another node has replaced it
 */
public record ClusterStatus(
        String node,
        Role role,
        long term,
        @Nullable String leader,
        List<String> leaderUrls,
        boolean ready,
        List<Member> members,
        int featureLevel,
        boolean diskStalled,
        @Nullable String defect) {
    /** What a node is doing. */
    public enum Role {
        /** It serves the clients. */
        LEADER,
        /** It applies what the leader commits. */
        FOLLOWER,
        /** It has lost the leader, and asks for votes or is about to take over. */
        CANDIDATE,
        /** It is looking for the cluster, copying its data, or waiting to be added. */
        JOINING
    }

    /**
     * A voting member. Only the leader knows how the others are doing.
     *
     * @param address where the other nodes reach it, as host:port
     * @param lag how many committed entries of the log it lacks. An entry is one batch of commits.
     * @param silentMillis how long ago it last answered the leader
     * @param unheard whether it has not answered since the leader was elected
     */
    public record Member(
            String name,
            String address,
            @Nullable Long lag,
            @Nullable Long silentMillis,
            boolean unheard) {
        /** Longer than it would take the others to elect a leader. */
        public static final long SILENT_MILLIS = 2000;

        /** Whether the leader has not heard from it for so long that it is probably down or cut off. */
        public boolean isSilent() {
            return unheard || (silentMillis != null && silentMillis >= SILENT_MILLIS);
        }
    }
}
