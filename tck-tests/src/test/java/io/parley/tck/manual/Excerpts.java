package io.parley.tck.manual;

import io.parley.broker.Broker;
import io.parley.broker.RemoteManagement;
import io.parley.broker.management.Page;
import io.parley.broker.management.Progress;
import io.parley.broker.management.QueuePolicy;
import io.parley.broker.management.QueuePolicy.Action;
import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import io.parley.conversation.Group;
import io.parley.conversation.processor.Codec;
import io.parley.conversation.processor.Processor;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.jta.JdbcStateStore;
import io.parley.jta.Transactions;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;
import org.postgresql.xa.PGXADataSource;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.transaction.jta.JtaTransactionManager;

/** The code in the manual that is not part of an example. It is here to be compiled. */
@SuppressWarnings({"unused", "ClassCanBeStatic", "MissingOverride", "BadImport"})
class Excerpts {
    void loop(byte[] newState) throws Exception {
        ConnectionFactory factory = new ParleyConnectionFactory("parley://localhost"); // or parley:embedded:data
        try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
            Conversations conversations = Conversations.of(jms);
            Group group = conversations
                    .nextGroup(jms.createQueue("orders"), Duration.ofMillis(500))
                    .orElseThrow();
            Optional<byte[]> state = group.state();
            for (Message message : group.receive(100)) {
                // work out the new state, and send replies
            }
            group.setState(newState);
            jms.commit(); // receives, sends and state: all or nothing, and on disk
        }
    }

    void manage(String url) {
        try (RemoteManagement management = RemoteManagement.connect(url)) {
            Page.all(after -> management.stuck(null, after, Page.LARGEST))
                    .forEach(group -> System.out.println(group.id() + ": " + group.explanation()));
            Progress resumed = Progress.finish(after -> management.resumeAll("orders", after));
            System.out.println("Resumed " + resumed.done());
        }
    }

    void beginDialog(JMSContext jms) throws Exception {
        Conversations conversations = Conversations.of(jms); // a transacted JMSContext
        conversations.declareService("hr"); // its queue has the same name
        conversations.declareService("payroll");

        Dialog payroll =
                conversations.dialog("hr", "payroll").inGroup("request-7").begin();
        jms.createProducer().send(payroll, "employee 7"); // a Dialog is a JMS destination
        jms.commit();
    }

    void reply(JMSContext jms, JMSConsumer consumer, Conversations conversations) throws Exception {
        Message request = consumer.receive();
        jms.createProducer().send(request.getJMSReplyTo(), "paid");
        conversations.dialogOf(request).end();
        jms.commit();
    }

    void setPolicy() throws Exception {
        try (Broker broker = Broker.open(Path.of("data"))) {
            broker.management()
                    .setPolicy("orders", QueuePolicy.DEFAULT.withAttempts(5).withAction(Action.DEAD_LETTER));
        }
    }

    void migrate() throws Exception {
        ConnectionFactory factory = new ParleyConnectionFactory("parley://host:7680");
    }

    void process(ConnectionFactory factory) throws Exception {
        Processor carts = Processor.of(factory, "carts", Codec.TEXT)
                .on("Add", (turn, item) -> turn.setState(turn.state().orElse("") + item.getBody(String.class)))
                .on("CheckOut", (turn, message) -> {
                    turn.send(turn.dialog(), "Receipt", turn.state().orElse(""));
                    turn.deleteState();
                })
                .start();
    }

    void giveUp(Processor.Builder<String> builder) throws Exception {
        builder.onFailure((turn, message, cause) -> {
            if (message.getIntProperty("JMSXDeliveryCount") >= 5) {
                turn.dialog().endWithError(500, "The order could not be handled"); // the message goes to DLQ
            }
        });
    }

    @MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders"))
    public class Orders implements MessageListener {
        public void onMessage(Message message) {
            // Nobody else has this message's group until every resource of the transaction has committed.
        }
    }

    @JMSConnectionFactoryDefinition(name = "java:app/jms/factory", resourceAdapter = "parley")
    @JMSDestinationDefinition(
            name = "java:app/jms/orders",
            interfaceName = "jakarta.jms.Queue",
            resourceAdapter = "parley",
            className = "io.parley.ra.AdministeredQueue",
            destinationName = "orders",
            properties = "destinationName=orders")
    class Resources {}

    void storeInDatabase() throws Exception {
        PGXADataSource database = new PGXADataSource();
        database.setUrl("jdbc:postgresql://127.0.0.1/shop?user=shop&password=secret");
        ParleyConnectionFactory broker = new ParleyConnectionFactory("parley://127.0.0.1");

        Transactions transactions =
                Transactions.of(broker, database).logIn(Path.of("transactions")).start();

        Processor carts = Processor.of(transactions.connectionFactory(), "carts", Codec.TEXT)
                .store(JdbcStateStore.of(transactions))
                .otherwise((turn, item) -> {
                    turn.setState(turn.state().orElse("") + item.getBody(String.class));
                    turn.send(
                            turn.jms().createQueue("totals"),
                            "Cart",
                            turn.state().orElseThrow());
                })
                .start();
    }

    void demarcate(Transactions transactions) throws Exception {
        transactions.manager().begin();
        try (JMSContext jms = transactions.connectionFactory().createContext();
                Connection sql = transactions.dataSource().getConnection()) {
            // receive, SELECT, UPDATE, send
        } catch (Exception e) {
            transactions.manager().rollback();
            throw e;
        }
        transactions.manager().commit();
    }

    void listenInSpring(Transactions transactions, MessageListener listener) throws Exception {
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(transactions.connectionFactory());
        container.setTransactionManager(
                new JtaTransactionManager(transactions.userTransaction(), transactions.manager()));
        container.setSessionTransacted(true);
        container.setDestinationName("carts");
        container.setMessageListener(listener);
    }
}
