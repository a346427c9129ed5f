package io.parley.client;

import static java.util.Objects.requireNonNull;

import io.parley.jms.destination.TemporaryOwner;
import io.parley.jms.message.AllowList;
import io.parley.jms.message.MessageSession;
import io.parley.jms.message.Messages;
import io.parley.protocol.Delivery;
import io.parley.protocol.GroupKey;
import io.parley.protocol.Item;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;

/** Makes a session's messages, and is how each of them finds its way back to that session. */
public final class SessionMessages implements MessageSession {
    private static final Object UNGROUPED = new Object();

    private final ClientSession session;
    private final AllowList allowList;
    private final TemporaryOwner temporaryOwner;

    public SessionMessages(ClientSession session, AllowList allowList, TemporaryOwner temporaryOwner) {
        this.session = session;
        this.allowList = allowList;
        this.temporaryOwner = temporaryOwner;
    }

    /** The session that made or received a message, whatever wrappers it was reached through. */
    public static SessionMessages of(Message message) throws JMSException {
        if (Messages.sessionOf(message) instanceof SessionMessages messages) {
            return messages;
        }
        throw Failures.illegalState("A Parley session is needed, but this one makes "
                + message.getClass().getName());
    }

    /** The group that a received message came from. */
    public static @Nullable GroupKey groupOf(Message message) {
        return Messages.receiptOf(message) instanceof GroupKey key ? key : null;
    }

    public ClientSession session() {
        return session;
    }

    public Message decode(Item item) {
        Delivery delivery = requireNonNull(item.delivery());
        Object receipt = item.group() == null ? UNGROUPED : item.group();
        return Messages.decode(delivery.content(), delivery.count(), delivery.properties(), this, receipt);
    }

    public Message decodeBrowsed(Delivery delivery) {
        return Messages.decode(delivery.content(), delivery.count(), delivery.properties(), this, null);
    }

    @Override
    public void acknowledge() throws JMSException {
        session.checkOpen();
        if (session.mode() == Session.CLIENT_ACKNOWLEDGE) {
            session.commit();
        }
    }

    @Override
    public AllowList allowList() {
        return allowList;
    }

    @Override
    public TemporaryOwner temporaryOwner() {
        return temporaryOwner;
    }
}
