package io.parley.cluster;

import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Ratis's gRPC transport, less the requests that only tell a follower of a commit. Those outnumber the entries, and no
 * client reads from a follower, which can as well hear of it with the next entry or heartbeat.
 */
final class QuietGrpc implements RpcType {
    /** Ratis makes an instance of the class that this names. */
    @Override
    public String name() {
        return QuietGrpc.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return new GrpcFactory(parameters) {
            @Override
            public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
                return new Appender(server, leader, follower);
            }
        };
    }

    private static final class Appender extends GrpcLogAppender {
        private static final long SHORTEST_WAIT_MILLIS = 5;

        Appender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
            super(server, leader, follower);
        }

        /** The appender asks this before each look for something to send, and here is kept until there is. */
        @Override
        public long getWaitTimeMs() {
            try {
                // A signal that comes just before a wait is lost, so waits are short while there is traffic.
                while (isRunning() && !shouldSendAppendEntries()) {
                    long most = SHORTEST_WAIT_MILLIS
                            + getFollower().getLastRpcSendTime().elapsedTimeMs();
                    getEventAwaitForSignal().await(Math.min(most, getHeartbeatWaitTimeMs()), TimeUnit.MILLISECONDS);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            return isRunning() ? super.getWaitTimeMs() : 0;
        }
    }
}
