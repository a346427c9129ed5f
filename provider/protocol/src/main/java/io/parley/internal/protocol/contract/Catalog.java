package io.parley.internal.protocol.contract;

import static java.util.Objects.requireNonNull;

import io.parley.catalog.Contract;
import io.parley.catalog.Declaration;
import io.parley.catalog.MessageType;
import io.parley.catalog.PriorityRule;
import io.parley.catalog.Service;
import io.parley.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of declarations: the broker's own, or a client's copy of it. */
public final class Catalog {
    public static final int DEFAULT_PRIORITY = 4;

    private final Map<String, Service> services = new HashMap<>();
    private final Map<String, Contract> contracts = new HashMap<>();
    private final Map<String, MessageType> types = new HashMap<>();
    private final Map<String, PriorityRule> rules = new TreeMap<>();

    public void put(Declaration declaration) {
        if (declaration instanceof Service service) {
            services.put(service.name(), service);
        } else if (declaration instanceof Contract contract) {
            contracts.put(contract.name(), contract);
        } else if (declaration instanceof MessageType type) {
            types.put(type.name(), type);
        } else if (declaration instanceof PriorityRule rule) {
            rules.put(rule.name(), rule);
        }
    }

    /** The declaration that this one would replace. */
    public @Nullable Declaration find(Declaration like) {
        return kindOf(like).get(like.name());
    }

    /** Removes the declaration of that kind and name. */
    public void remove(Declaration like) {
        kindOf(like).remove(like.name());
    }

    /** A service that accepts the contract, or a contract that lists the message type. */
    public Optional<Declaration> findUserOf(Declaration used) {
        return all().stream()
                .filter(user -> user instanceof Service service
                        ? used instanceof Contract && service.contracts().contains(used.name())
                        : user instanceof Contract contract
                                && used instanceof MessageType
                                && contract.types().containsKey(used.name()))
                .findFirst();
    }

    public List<Declaration> all() {
        List<Declaration> all = new ArrayList<>(services.values());
        all.addAll(contracts.values());
        all.addAll(types.values());
        all.addAll(rules.values());
        return all;
    }

    public @Nullable Service service(String name) {
        return services.get(name);
    }

    public boolean hasServiceOn(String queue) {
        return services.values().stream().anyMatch(service -> service.queue().equals(queue));
    }

    public boolean hasTypes() {
        return !types.isEmpty();
    }

    public @Nullable MessageType type(String name) {
        return types.get(name);
    }

    /** Why the service cannot take part in a dialog on that contract, or null if it can. */
    public @Nullable String whyNotUse(String service, String contract) {
        if (!services.containsKey(service)) {
            return "There is no service " + Text.quote(service);
        }
        return contract.equals(Contract.DEFAULT) || contracts.containsKey(contract)
                ? null
                : "There is no contract " + Text.quote(contract);
    }

    /** Why it cannot be the target of such a dialog, or null if it can. */
    public @Nullable String whyNotAccept(String service, String contract) {
        String reason = whyNotUse(service, contract);
        return reason != null
                        || requireNonNull(services.get(service)).contracts().contains(contract)
                ? reason
                : "The service " + Text.quote(service) + " does not accept the contract " + Text.quote(contract);
    }

    /** Why that side cannot send the type, or null if it can. */
    public @Nullable String whyNotSend(String contract, boolean initiator, String type) {
        if (MessageType.isReserved(type)) {
            return "Only the broker sends messages of the type " + Text.quote(type);
        }
        Contract terms = contracts.get(contract);
        if (contract.equals(Contract.DEFAULT) || (terms != null && terms.allows(type, initiator))) {
            return null;
        }
        return "The contract " + Text.quote(contract) + " does not let the " + (initiator ? "initiator" : "target")
                + " send the message type " + Text.quote(type);
    }

    /** Of equally specific rules, the first by name counts. */
    public int priorityOf(String contract, String local, String remote) {
        int priority = DEFAULT_PRIORITY;
        int best = -1;
        for (PriorityRule rule : rules.values()) {
            int score = score(rule.contract(), contract, 4)
                    + score(rule.localService(), local, 2)
                    + score(rule.remoteService(), remote, 1);
            if (score > best) {
                best = score;
                priority = rule.priority();
            }
        }
        return priority;
    }

    private Map<String, ? extends Declaration> kindOf(Declaration like) {
        return like instanceof Service
                ? services
                : like instanceof Contract ? contracts : like instanceof MessageType ? types : rules;
    }

    /** A mismatch outweighs all matches. */
    private static int score(@Nullable String wanted, String actual, int weight) {
        return wanted == null ? 0 : wanted.equals(actual) ? weight : -8;
    }
}
