package io.parley.internal.jms.conversation;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Contract;
import io.parley.conversation.Dialog;
import io.parley.internal.client.ClientConnection;
import io.parley.internal.client.ClientSession;
import io.parley.internal.jms.failure.Failures;
import io.parley.internal.jms.failure.Unchecked;
import io.parley.internal.jms.message.Messages;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.FeatureLevel;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import jakarta.jms.JMSException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Gathers the terms of a dialog. */
final class DialogBuilder implements Dialog.Builder {
    private final SessionMessages messages;
    private final String from;
    private final String to;
    private String contract = Contract.DEFAULT;
    private @Nullable String group;
    private @Nullable String targetGroup;
    private @Nullable String targetBroker;
    private @Nullable DialogHandle related;
    private long lifetimeMillis;

    DialogBuilder(SessionMessages messages, String from, String to) {
        this.messages = messages;
        this.from = from;
        this.to = to;
    }

    @Override
    public Dialog.Builder contract(String name) {
        contract = requireNonNull(name);
        return this;
    }

    @Override
    public Dialog.Builder inGroup(String id) {
        group = Unchecked.call(() -> Messages.checkGroupId(id));
        return this;
    }

    @Override
    public Dialog.Builder relatedTo(Dialog other) {
        related = requireNonNull(DialogHandle.parse(other.handle()));
        return this;
    }

    @Override
    public Dialog.Builder toGroup(String id) {
        targetGroup = Unchecked.call(() -> Messages.checkGroupId(id));
        return this;
    }

    @Override
    public Dialog.Builder toBroker(String name) {
        targetBroker = requireNonNull(name);
        return this;
    }

    @Override
    public Dialog.Builder lifetime(Duration lifetime) {
        lifetimeMillis = SessionConversations.checkedMillis("lifetime", lifetime);
        if (lifetimeMillis == 0) {
            throw new IllegalArgumentException("A lifetime must be at least a millisecond");
        }
        return this;
    }

    @Override
    public Dialog begin() {
        if (group != null && related != null) {
            throw new IllegalArgumentException("A dialog is in a chosen group or in a related dialog's, not both");
        }
        if (targetGroup != null && targetBroker != null) {
            throw new IllegalArgumentException("A dialog goes to a chosen group or to a chosen broker, not both");
        }
        return new SessionDialog(messages, Unchecked.call(this::beginSide));
    }

    private DialogInfo beginSide() throws JMSException {
        ClientSession session = messages.session();
        ClientConnection connection = session.connection();
        session.checkOpen();
        if (targetGroup != null) {
            connection.checkLevel(FeatureLevel.SAGAS, "toGroup");
        }
        if (targetBroker != null) {
            connection.checkLevel(FeatureLevel.ROUTES, "toBroker");
        }
        Address queue = connection.catalog().checkInitiator(from, contract);
        DialogHandle handle = DialogHandle.begin(System.currentTimeMillis());
        GroupKey key = related != null
                ? messages.sides().requireOpen(related).group()
                : new GroupKey(queue, group != null ? group : handle.toString());
        if (!key.queue().equals(queue)) {
            throw Failures.of(
                    Fault.INVALID_DESTINATION,
                    "The related dialog is on the queue " + key.queue() + ", and this one would be on " + queue);
        }
        Action.Begin begin = new Action.Begin(handle, from, to, contract, key, lifetimeMillis);
        DialogInfo info = new DialogInfo(handle, contract, from, to, key, DialogInfo.State.STARTED);
        boolean checksRights =
                session.mode().isTransacted() && connection.destinations().isRestricted();
        connection.catalog().checkTarget(begin, targetBroker, checksRights);
        if (session.mode().isTransacted() && group != null) {
            messages.locks().lock(key);
        }
        session.call(machine -> machine.takeStep(begin, info));
        if (targetGroup != null || targetBroker != null) {
            Action.OnDialog choice = targetGroup != null
                    ? new Action.ChooseTargetGroup(handle, targetGroup)
                    : new Action.ChooseTargetBroker(handle, requireNonNull(targetBroker));
            session.call(machine -> machine.takeStep(choice, info));
        }
        return info;
    }
}
