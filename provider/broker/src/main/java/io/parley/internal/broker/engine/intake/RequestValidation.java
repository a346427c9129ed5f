package io.parley.internal.broker.engine.intake;

import io.parley.catalog.MessageType;
import io.parley.internal.broker.engine.session.Session;
import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.contract.BodyCheck;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.contract.TypedBody;
import io.parley.internal.protocol.message.Body;
import io.parley.internal.protocol.reply.Fault;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parsing that one request needs before it is decided. It is found on the engine's thread, and run on another. */
final class RequestValidation implements Runnable {
    private record Check(MessageType type, @Nullable Body body, int action) {}

    private final List<Check> checks;
    private @Nullable Refusal refusal;

    private RequestValidation(List<Check> checks) {
        this.checks = checks;
    }

    /** Returns null if the command has nothing to parse: no schema, and no body of a type that is validated. */
    static @Nullable RequestValidation of(Session session, Command command, Catalog catalog) {
        if (command instanceof Command.Declare declare && declare.declaration() instanceof MessageType type) {
            return type.schema() == null
                    ? null
                    : new RequestValidation(List.of(new Check(type, null, Refusal.NO_ACTION)));
        } else if (!catalog.hasTypes() || session.mayHaveUsedOldCatalog()) {
            return null;
        }
        List<Check> checks = new ArrayList<>(0);
        for (int index = 0; index < command.actions().size(); index++) {
            TypedBody sent = command.actions().get(index) instanceof Action.SendMessage send
                    ? TypedBody.of(send.content())
                    : null;
            MessageType type = sent == null ? null : catalog.type(sent.type());
            if (sent != null && type != null && type.validation() != MessageType.Validation.NONE) {
                checks.add(new Check(type, sent.body(), index));
            }
        }
        return checks.isEmpty() ? null : new RequestValidation(checks);
    }

    @Override
    public void run() {
        int action = Refusal.NO_ACTION;
        try {
            for (Check check : checks) {
                action = check.action;
                BodyCheck parser = BodyCheck.of(check.type);
                String reason = check.body == null ? null : parser.whyNotValid(check.body);
                if (reason != null) {
                    throw new IllegalArgumentException(reason);
                }
            }
        } catch (IllegalArgumentException invalid) {
            refusal = new Refusal(Fault.ILLEGAL_STATE, String.valueOf(invalid.getMessage()), action);
        } catch (OutOfMemoryError | StackOverflowError tooLarge) {
            refusal = new Refusal(
                    Fault.LIMIT,
                    "A body or a schema is too large or too deeply nested for the broker to validate",
                    action);
        }
    }

    /** Why the request is refused, once this has run. */
    @Nullable
    Refusal refusal() {
        return refusal;
    }
}
