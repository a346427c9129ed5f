/**
 * Carries Ratis's messages between nodes: one call at a time on a blocking socket, with TLS if the nodes have it. Of
 * Ratis's own transports, Netty's has no TLS, and gRPC's costs more processor time than the rest of a round of Raft.
 */
@NullMarked
package io.parley.cluster.transport;

import org.jspecify.annotations.NullMarked;
