package io.parley.cluster.transport;

import io.parley.broker.config.NodeTls;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.apache.ratis.client.ClientFactory;
import org.apache.ratis.client.RaftClientRpc;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.jspecify.annotations.Nullable;

/** Plugs this transport into Ratis. It is public only for the rest of the cluster module. */
public final class Transport implements RpcType {
    private static final String KEY = Transport.class.getName();

    /**
     * What Ratis must be given besides this type.
     *
     * @param own where this node listens
     * @param tls null for plain sockets
     * @param logHasFailed ends all answers, since Ratis would confirm a repeated entry that it had failed to write
     */
    public static Parameters parameters(InetSocketAddress own, @Nullable NodeTls tls, BooleanSupplier logHasFailed) {
        Parameters parameters = new Parameters();
        parameters.put(KEY, new Factory(own, new Sockets(tls), logHasFailed), Factory.class);
        return parameters;
    }

    /** Ratis makes an instance of the class that this names. */
    @Override
    public String name() {
        return KEY;
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return parameters.getNonNull(KEY, Factory.class);
    }

    private record Factory(InetSocketAddress own, Sockets sockets, BooleanSupplier logHasFailed)
            implements ServerFactory, ClientFactory {
        @Override
        public RpcType getRpcType() {
            return new Transport();
        }

        @Override
        public RaftServerRpc newRaftServerRpc(RaftServer server) {
            return new ServerCalls(new Switchboard(server, own, sockets, logHasFailed), sockets);
        }

        @Override
        public RaftClientRpc newRaftClientRpc(ClientId client, RaftProperties properties) {
            return new ClientCalls(sockets);
        }

        @Override
        public LogAppender newLogAppender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
            return new Appender(server, leader, follower, sockets);
        }
    }
}
