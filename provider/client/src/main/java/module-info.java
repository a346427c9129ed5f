/** Parley's Jakarta Messaging client and its conversation API. */
module io.parley.client {
    requires transitive io.parley.protocol;
    requires transitive jakarta.messaging;
    requires transitive java.naming;
    requires transitive java.transaction.xa;
    requires io.netty.buffer;
    requires io.netty.common;
    requires org.slf4j;
    requires static com.fasterxml.jackson.databind;
    requires static micrometer.observation;
    requires static org.jspecify;

    exports io.parley.conversation;
    exports io.parley.conversation.processor;
    exports io.parley.jms;
    exports io.parley.jms.destination;
    exports io.parley.jms.failure;
    exports io.parley.jms.xa;

    uses io.parley.internal.protocol.link.BrokerEndpoint.Embedded;

    provides io.parley.internal.protocol.link.BrokerDialler.Opener with
            io.parley.internal.client.link.UrlDialler.Provider;
    provides io.parley.internal.protocol.link.ManagementLink.Opener with
            io.parley.internal.client.link.ManagementLinks;
}
