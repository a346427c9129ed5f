package io.parley.examples.bank;

import io.parley.conversation.Conversations;
import io.parley.conversation.Dialog;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Makes a deposit and answers with the balance. The receive, the row, the answer and the end commit together. */
@MessageDriven(activationConfig = @ActivationConfigProperty(propertyName = "destination", propertyValue = "teller"))
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class Teller implements MessageListener {
    @Resource(lookup = "java:/jdbc/bank")
    private DataSource database;

    @Inject
    private JMSContext jms;

    @Override
    public void onMessage(Message message) {
        Conversations conversations = Conversations.of(message);
        Dialog dialog = conversations.dialogOf(message);
        try {
            if (message.propertyExists("amount")) {
                String account = message.getStringProperty("account");
                // Each dialog has a group of its own on this side. The account's group keeps two deposits apart.
                conversations.lockGroup(jms.createQueue("accounts"), account);
                long balance = deposit(account, message.getIntProperty("amount"));
                jms.createProducer().send(dialog, "The balance is " + balance);
            }
            dialog.end();
        } catch (JMSException | SQLException e) {
            throw new EJBException(e);
        }
    }

    private long deposit(String account, int amount) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement read = connection.prepareStatement("select balance from account where id = ?");
                PreparedStatement write = connection.prepareStatement("merge into account values (?, ?)")) {
            read.setString(1, account);
            try (ResultSet row = read.executeQuery()) {
                long balance = (row.next() ? row.getLong(1) : 0) + amount;
                write.setString(1, account);
                write.setLong(2, balance);
                write.executeUpdate();
                return balance;
            }
        }
    }
}
