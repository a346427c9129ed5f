package io.parley.tck.dialogs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.catalog.Contract;
import io.parley.catalog.Contract.SentBy;
import io.parley.catalog.MessageType;
import io.parley.catalog.MessageType.Validation;
import io.parley.catalog.Service;
import io.parley.conversation.SystemMessages;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.MessageFormatRuntimeException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What is refused at the call. */
class ContractTest extends TwoServices {
    static final String SCHEMA = """
            <xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
              <xs:element name="count" type="xs:int"/>
            </xs:schema>""";

    @AlsoAcrossARestart
    void aContractSaysWhichSideMaySendEachType(boolean restart) {
        shop.conversations.declare(
                Contract.named("order")
                        .with("Ask", SentBy.INITIATOR)
                        .with("Tell", SentBy.TARGET)
                        .with("Note", SentBy.ANY),
                Service.named("stock").onQueue("depot").accepting("order"));
        restartIf(restart);
        near = shop.to("stock").contract("order").begin();
        for (String type : List.of("Tell", "Other", "DEFAULT", SystemMessages.END_DIALOG)) {
            assertThatThrownBy(() -> send(type, "no"))
                    .isInstanceOf(MessageFormatRuntimeException.class)
                    .hasMessageContaining(type);
        }
        send("Ask", "ask");
        send("Note", "note");
        shop.commit();
        far = depot.gets("ask", "note");
        assertThatThrownBy(() -> depot.jms.createProducer().setJMSType("Ask").send(far, "no"))
                .hasMessageContainingAll("'order'", "target", "'Ask'");
        depot.jms
                .createProducer()
                .setJMSType("Tell")
                .send(far, "tell")
                .setJMSType("Note")
                .send(far, "note");
        depot.commit();
        shop.gets("tell", "note");
    }

    @Test
    void aBeginNamesWhatIsUnknownOrNotAccepted() {
        shop.conversations.declare(Contract.named("order").with("Ask", SentBy.ANY));
        Map.of(
                        shop.to("Depot"), "no service 'Depot'",
                        shop.conversations.dialog("nobody", "depot"), "no service 'nobody'",
                        shop.to("depot").contract("gone"), "no contract 'gone'",
                        shop.to("depot").contract("order"), "does not accept")
                .forEach((terms, cause) -> assertThatThrownBy(terms::begin)
                        .isInstanceOf(InvalidDestinationRuntimeException.class)
                        .hasMessageContaining(cause));
    }

    @Test
    void aTimeToLiveOrADelayFailsTheCallAndNotTheTransaction() {
        near = shop.to("depot").begin();
        assertThatThrownBy(() -> shop.jms.createProducer().setTimeToLive(1000).send(near, "no"))
                .hasMessageContaining("time to live");
        assertThatThrownBy(
                        () -> shop.jms.createProducer().setDeliveryDelay(1000).send(near, "no"))
                .hasMessageContaining("delay");
        shop.send(near, "yes").commit();
        depot.gets("yes");
    }

    @AlsoAcrossARestart
    void eachKindOfValidationAdmitsOnlyItsBodies(boolean restart) {
        declareTypes();
        restartIf(restart);
        near = shop.to("depot").begin();
        check("NONE", List.of("", "<"), List.of());
        check("EMPTY", List.of(""), List.of(" "));
        check(
                "WELL_FORMED_XML",
                List.of("<a>é</a>", "\uFEFF<?xml version='1.0'?>\r\n<a/>\r\n"),
                List.of("", "<a>", "<a/><b/>", "<x:a/>"));
        check("XML_SCHEMA", List.of("<count>3</count>"), List.of("<count>x</count>", "<other/>", "<count>3"));
        check(
                "WELL_FORMED_JSON",
                List.of("{\"a\": [1, null]}", "\uFEFF\"é\"\r\n"),
                List.of("", "{", "{} {}", "{a: 1}", "[\"\\q\"]", "\"open"));
        assertThatThrownBy(() -> shop.jms
                        .createProducer()
                        .setJMSType("WELL_FORMED_JSON")
                        .send(near, Map.<String, Object>of("a", 1)))
                .hasMessageContaining("text or bytes");
        shop.commit();
        assertThat(queueStatus("depot").messages()).isEqualTo(16);
    }

    @Test
    void aChangedTypeReachesAClientThatHasUsedIt() {
        converse();
        send("Note", "anything");
        depot.conversations.declare(MessageType.named("Note", Validation.EMPTY));
        shop.commit();
        assertThatThrownBy(() -> send("Note", "anything")).hasMessageContaining("must be empty");
    }

    @Test
    void xmlResolvesNoEntityAndFetchesNothing() throws IOException {
        declareTypes();
        near = shop.to("depot").begin();
        try (ServerSocket server = new ServerSocket(0, 9, InetAddress.getLoopbackAddress())) {
            String url = "'http://127.0.0.1:" + server.getLocalPort() + "/x'";
            String doctype = "<!DOCTYPE count SYSTEM " + url + ">";
            for (String type : List.of("WELL_FORMED_XML", "XML_SCHEMA")) {
                for (String prolog : List.of(doctype, "<!DOCTYPE count [<!ENTITY e SYSTEM " + url + ">]>")) {
                    assertThatThrownBy(() -> send(type, prolog + "<count>&e;</count>"))
                            .hasMessageContaining("DOCTYPE");
                }
                send(
                        type,
                        "<count xmlns:i='http://www.w3.org/2001/XMLSchema-instance' i:noNamespaceSchemaLocation=" + url
                                + ">1</count>");
            }
            send("WELL_FORMED_XML", "<include xmlns='http://www.w3.org/2001/XInclude' href=" + url + "/>");
            for (String schema : List.of(
                    doctype + SCHEMA,
                    SCHEMA.replace("<xs:element", "<xs:include schemaLocation=" + url + "/><xs:element"),
                    SCHEMA.replace(
                            "<xs:element", "<xs:import namespace='n' schemaLocation=" + url + "/><xs:element"))) {
                assertThatThrownBy(() -> shop.conversations.declare(MessageType.withSchema("Bad", schema)))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("'Bad'");
            }
            server.setSoTimeout(1);
            assertThatThrownBy(server::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    private void declareTypes() {
        for (Validation kind : Validation.values()) {
            shop.conversations.declare(
                    new MessageType(kind.name(), kind, kind == Validation.XML_SCHEMA ? SCHEMA : null));
        }
    }

    /** Tries each body as text and as bytes. */
    private void check(String type, List<String> valid, List<String> invalid) {
        List<Consumer<String>> forms = List.of(
                body -> send(type, body),
                body -> shop.jms.createProducer().setJMSType(type).send(near, body.getBytes(UTF_8)));
        for (Consumer<String> form : forms) {
            valid.forEach(form);
            invalid.forEach(body -> assertThatThrownBy(() -> form.accept(body), "%s", body)
                    .isInstanceOf(MessageFormatRuntimeException.class)
                    .hasMessageContaining(type));
        }
    }

    private void send(String type, String body) {
        shop.jms.createProducer().setJMSType(type).send(near, body);
    }
}
