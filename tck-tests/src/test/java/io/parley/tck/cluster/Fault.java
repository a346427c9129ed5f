package io.parley.tck.cluster;

/** What {@link Saboteur} can do to a cluster, with how often the long run does it. */
enum Fault {
    KILL_LEADER(8),
    KILL_FOLLOWER(4),
    KILL_ALL(2),
    /** While a follower lacks what the leader has acknowledged, and so must not follow it in office. */
    KILL_LEADER_OF_STALE_FOLLOWER(3),
    /** Until the others have taken over. */
    PAUSE_LEADER(10),
    /** For about an election's time-out, so that it may or may not keep its term. */
    PAUSE_LEADER_BRIEFLY(10),
    PAUSE_FOLLOWER(9),
    /** From the other nodes, and not from its clients. */
    CUT_OFF_LEADER(12),
    CUT_OFF_FOLLOWER(9),
    /** Between the leader and one follower. */
    CUT_ONE_LINK(9),
    CUT_ALL_LINKS(4),
    /** The followers store an entry, and the leader does not hear of it. */
    LOSE_ANSWERS(4),
    WIPE_LEADER(2),
    WIPE_FOLLOWER(2),
    /** A follower stays down until the log no longer has what it lacks. */
    LEAVE_BEHIND(2),
    STOP_LEADER(2),
    HAND_OVER(8);

    final int times;

    Fault(int times) {
        this.times = times;
    }
}
