package io.parley.internal.client;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Declaration;
import io.parley.catalog.MessageType;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogInfo;
import io.parley.internal.protocol.contract.BodyCheck;
import io.parley.internal.protocol.contract.Catalog;
import io.parley.internal.protocol.message.MessageContent;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A connection's copy of the declarations, so that a dialog's calls are checked without a round trip. */
public final class ClientCatalog {
    private final BlockingSession control;
    private final AtomicInteger version = new AtomicInteger();
    private volatile @Nullable Cache cache;

    private record Cache(int version, Catalog catalog, Set<List<@Nullable String>> permitted) {}

    ClientCatalog(BlockingSession control) {
        this.control = control;
    }

    void invalidate() {
        version.incrementAndGet();
    }

    public void declare(Declaration declaration, boolean replace) throws JMSException {
        control.call(new Command.Declare(declaration, replace));
    }

    public void drop(Declaration declaration) throws JMSException {
        control.call(new Command.Drop(declaration));
    }

    /** The queue of the service that begins a dialog on that contract. */
    public Address checkInitiator(String service, String contract) throws JMSException {
        Catalog catalog = check(known -> known.whyNotUse(service, contract), InvalidDestinationException::new).catalog;
        return Address.queue(requireNonNull(catalog.service(service)).queue());
    }

    /**
     * Only the broker knows the routes and the user's rights, so it is asked once about each kind of dialog that this
     * copy cannot vouch for.
     */
    public void checkTarget(Action.Begin begin, @Nullable String broker, boolean checksRights) throws JMSException {
        Cache known = current();
        if (checksRights
                || broker != null
                || known.catalog.whyNotAccept(begin.farService(), begin.contract()) != null) {
            List<@Nullable String> kind = Arrays.asList(begin.service(), begin.farService(), begin.contract(), broker);
            if (!known.permitted.contains(kind)) {
                control.call(new Command.CheckBegin(begin, broker));
                known.permitted.add(kind);
            }
        }
    }

    public void checkMessage(DialogInfo dialog, String type, byte[] content) throws JMSException {
        Cache known = check(
                catalog -> catalog.whyNotSend(dialog.contract(), dialog.handle().initiator(), type),
                MessageFormatException::new);
        MessageType declared = known.catalog.type(type);
        String objection = declared == null
                ? null
                : BodyCheck.of(declared)
                        .whyNotValid(MessageContent.decode(content).body());
        if (objection != null) {
            throw new MessageFormatException(objection);
        }
    }

    /** News of a declaration may still be on its way, so only a fresh copy can refuse. */
    private Cache check(Function<Catalog, @Nullable String> whyNot, Function<String, JMSException> failure)
            throws JMSException {
        Cache known = current();
        if (whyNot.apply(known.catalog) == null) {
            return known;
        }
        known = fetch();
        String reason = whyNot.apply(known.catalog);
        if (reason != null) {
            throw failure.apply(reason);
        }
        return known;
    }

    private Cache current() throws JMSException {
        Cache known = cache;
        return known != null && known.version == version.get() ? known : fetch();
    }

    private Cache fetch() throws JMSException {
        Cache fresh = new Cache(version.get(), new Catalog(), ConcurrentHashMap.newKeySet());
        ((Event.Declared) control.call(new Command.GetCatalog())).declarations().forEach(fresh.catalog::put);
        cache = fresh;
        return fresh;
    }
}
