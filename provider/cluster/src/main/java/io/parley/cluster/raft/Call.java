package io.parley.cluster.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.GroupInfoReplyProto;
import org.apache.ratis.proto.RaftProtos.GroupInfoRequestProto;
import org.apache.ratis.proto.RaftProtos.GroupListReplyProto;
import org.apache.ratis.proto.RaftProtos.GroupListRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftClientReplyProto;
import org.apache.ratis.proto.RaftProtos.RaftClientRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.SetConfigurationRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;

/**
 * What one node can ask of another's Ratis server.
 *
 * @param kind the request's first byte, which nodes of different releases must agree on
 */
record Call<Q extends MessageLite, A extends MessageLite>(
        int kind, Parser<Q> requests, Parser<A> answers, Handler<Q, A> handler) {
    interface Handler<Q, A> {
        CompletableFuture<A> handle(RaftServer server, Q request) throws IOException;
    }

    static final Call<AppendEntriesRequestProto, AppendEntriesReplyProto> APPEND = new Call<>(
            1, AppendEntriesRequestProto.parser(), AppendEntriesReplyProto.parser(), RaftServer::appendEntriesAsync);

    static final Call<RequestVoteRequestProto, RequestVoteReplyProto> VOTE = new Call<>(
            2,
            RequestVoteRequestProto.parser(),
            RequestVoteReplyProto.parser(),
            (server, request) -> completedFuture(server.requestVote(request)));

    static final Call<StartLeaderElectionRequestProto, StartLeaderElectionReplyProto> STAND = new Call<>(
            3,
            StartLeaderElectionRequestProto.parser(),
            StartLeaderElectionReplyProto.parser(),
            (server, request) -> completedFuture(server.startLeaderElection(request)));

    static final Call<InstallSnapshotRequestProto, InstallSnapshotReplyProto> NEED_COPY = new Call<>(
            4,
            InstallSnapshotRequestProto.parser(),
            InstallSnapshotReplyProto.parser(),
            (server, request) -> completedFuture(server.installSnapshot(request)));

    static final Call<GroupListRequestProto, GroupListReplyProto> LIST = new Call<>(
            5,
            GroupListRequestProto.parser(),
            GroupListReplyProto.parser(),
            (server, request) -> server.getGroupListAsync(ClientProtoUtils.toGroupListRequest(request))
                    .thenApply(ClientProtoUtils::toGroupListReplyProto));

    static final Call<GroupInfoRequestProto, GroupInfoReplyProto> DESCRIBE = new Call<>(
            6,
            GroupInfoRequestProto.parser(),
            GroupInfoReplyProto.parser(),
            (server, request) -> server.getGroupInfoAsync(ClientProtoUtils.toGroupInfoRequest(request))
                    .thenApply(ClientProtoUtils::toGroupInfoReplyProto));

    static final Call<SetConfigurationRequestProto, RaftClientReplyProto> CHANGE_MEMBERS = new Call<>(
            7,
            SetConfigurationRequestProto.parser(),
            RaftClientReplyProto.parser(),
            (server, request) -> server.setConfigurationAsync(ClientProtoUtils.toSetConfigurationRequest(request))
                    .thenApply(ClientProtoUtils::toRaftClientReplyProto));

    static final Call<RaftClientRequestProto, RaftClientReplyProto> READ = new Call<>(
            8,
            RaftClientRequestProto.parser(),
            RaftClientReplyProto.parser(),
            (server, request) -> server.submitClientRequestAsync(ClientProtoUtils.toRaftClientRequest(request))
                    .thenApply(ClientProtoUtils::toRaftClientReplyProto));

    private static final List<Call<?, ?>> ALL =
            List.of(APPEND, VOTE, STAND, NEED_COPY, LIST, DESCRIBE, CHANGE_MEMBERS, READ);

    static Call<?, ?> of(int kind) throws ProtocolException {
        for (Call<?, ?> call : ALL) {
            if (call.kind == kind) {
                return call;
            }
        }
        throw new ProtocolException("this release has no call of kind " + kind);
    }

    CompletableFuture<A> begin(RaftServer server, byte[] request) throws IOException {
        return handler.handle(server, requests.parseFrom(request));
    }
}
