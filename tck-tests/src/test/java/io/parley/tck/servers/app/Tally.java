package io.parley.tck.servers.app;

import io.parley.conversation.Conversations;
import io.parley.conversation.Group;
import jakarta.annotation.Resource;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDrivenContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.naming.InitialContext;
import javax.sql.DataSource;

/** Counts a group's messages in a row that it does not lock, so that only the group's lock keeps the count right. */
@SuppressWarnings("BanJNDI") // The name is a constant.
public abstract class Tally implements MessageListener {
    private static final AtomicInteger RUNNING = new AtomicInteger();
    private static final Set<String> BUSY_GROUPS = ConcurrentHashMap.newKeySet();

    @Resource
    private MessageDrivenContext context;

    @Override
    public void onMessage(Message message) {
        Group group = Conversations.of(message).groupOf(message);
        int running = RUNNING.incrementAndGet();
        boolean alone = BUSY_GROUPS.add(group.id());
        try {
            DataSource database = InitialContext.doLookup("jdbc/tally");
            int number = message.getIntProperty("number");
            int attempt = message.getIntProperty("JMSXDeliveryCount");
            int state = group.state().map(bytes -> (int) bytes[0]).orElse(0);
            group.setState(new byte[] {(byte) (state + 1)});
            try (java.sql.Connection connection = database.getConnection();
                    Statement sql = connection.createStatement();
                    ResultSet row = sql.executeQuery("select total from tally where id = '" + group.id() + "'")) {
                row.next();
                int total = row.getInt(1);
                Thread.sleep(message.getIntProperty("millis"));
                sql.execute("update tally set total = %d where id = '%s'".formatted(total + 1, group.id()));
                sql.execute("insert into handled values ('%s', %d, %d, %d, %d, %d, %b)"
                        .formatted(group.id(), number, total, state, attempt, running, alone));
            }
            if (attempt <= message.getIntProperty("rollbacks")) {
                context.setRollbackOnly();
            }
            if (message.getBooleanProperty("halt") && attempt == 1) {
                Halt.beforeTheFirstCommit();
            }
        } catch (Exception e) {
            throw new EJBException(e);
        } finally {
            BUSY_GROUPS.remove(group.id());
            RUNNING.decrementAndGet();
        }
    }
}
