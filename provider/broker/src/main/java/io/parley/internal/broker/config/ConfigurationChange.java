package io.parley.internal.broker.config;

import io.netty.util.NetUtil;
import io.parley.broker.ConfigurationStatus.Use;
import io.parley.internal.broker.security.User;
import io.parley.internal.broker.security.Users;
import io.parley.protocol.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What a running broker takes from a new reading of its files, and what has to wait for a restart. */
public final class ConfigurationChange {
    private final List<String> changes = new ArrayList<>();
    private final List<String> needsRestart = new ArrayList<>();
    private final Configuration result;

    /** Throws a {@link ConfigurationException} if taking it would open the broker, or shut clients or nodes out. */
    ConfigurationChange(Configuration running, Configuration read) {
        compareUsers(running.users(), read.users());
        if (!running.policies().equals(read.policies())) {
            changes.add("changed the queues' policies");
        }
        result = new Configuration(
                read.policies(),
                read.users(),
                listeners(running.listeners(), read.listeners()),
                running.declarations(),
                running.limits(),
                running.memoryBudget(),
                nodeTls(running.nodeTls(), read.nodeTls()),
                running.routes());
        result.certificates().stream()
                .filter(certificates -> !running.certificates().contains(certificates))
                .forEach(this::take);
        keep(running.limits().equals(read.limits()) && running.memoryBudget().equals(read.memoryBudget()), "[limits]");
        keep(running.routes().equals(read.routes()), "[brokers] or [routes]");
        keep(
                Set.copyOf(running.declarations()).equals(Set.copyOf(read.declarations())),
                "[services], [contracts], [message-types] or [priority-rules]");
    }

    /** What the broker is to run with. Its listeners are those that are open, in their order. */
    public Configuration result() {
        return result;
    }

    public List<String> changes() {
        return List.copyOf(changes);
    }

    public List<String> needsRestart() {
        return List.copyOf(needsRestart);
    }

    private void compareUsers(Users running, Users read) {
        if (read.isEmpty() && !running.isEmpty()) {
            throw new ConfigurationException(
                    "The configuration has no users any more, so the broker would accept any login. That takes a restart");
        }
        Set<String> names = new TreeSet<>(running.byName().keySet());
        names.addAll(read.byName().keySet());
        for (String name : names) {
            User before = running.byName().get(name);
            User after = read.byName().get(name);
            if (!Objects.equals(before, after)) {
                changes.add((before == null ? "added" : after == null ? "removed" : "changed") + " the user "
                        + Text.quote(name));
            }
        }
        if (!anonymousOf(running).equals(anonymousOf(read))) {
            changes.add("changed who is anonymous");
        }
    }

    private static Optional<String> anonymousOf(Users users) {
        return Optional.ofNullable(users.anonymous()).map(User::name);
    }

    /** A listener is known by its address and port. */
    private List<ListenerSettings> listeners(List<ListenerSettings> running, List<ListenerSettings> read) {
        List<ListenerSettings> unmatched = new ArrayList<>(read);
        List<ListenerSettings> open = new ArrayList<>();
        for (ListenerSettings before : running) {
            Optional<ListenerSettings> after = unmatched.stream()
                    .filter(candidate -> candidate.address().equals(before.address()))
                    .findFirst();
            after.ifPresent(unmatched::remove);
            keep(after.isPresent(), "closing " + nameOf(before));
            open.add(after.map(found -> listener(before, found)).orElse(before));
        }
        unmatched.forEach(added -> needsRestart.add("opening " + nameOf(added)));
        return List.copyOf(open);
    }

    private ListenerSettings listener(ListenerSettings before, ListenerSettings after) {
        ConsoleSettings console = before.console();
        keep(
                console.enabled() == after.console().enabled()
                        && Objects.equals(console.port(), after.console().port()),
                "the console-port of " + nameOf(before));
        if ((before.tls() == null) != (after.tls() == null)) {
            needsRestart.add("turning TLS " + (after.tls() == null ? "off" : "on") + " for " + nameOf(before));
            return before;
        }
        if (!console.hosts().equals(after.console().hosts())) {
            changes.add("changed the console's host names for " + nameOf(before));
        }
        if (filesOf(after) < filesOf(before)) {
            changes.add("removed the trusted-clients of " + nameOf(before));
        }
        return new ListenerSettings(
                before.address(),
                after.tls(),
                new ConsoleSettings(
                        console.enabled(), console.port(), after.console().hosts()));
    }

    private static int filesOf(ListenerSettings listener) {
        ListenerTls tls = listener.tls();
        return tls == null ? 0 : tls.certificates().size();
    }

    private Optional<NodeTls> nodeTls(Optional<NodeTls> running, Optional<NodeTls> read) {
        if (running.isPresent() != read.isPresent()) {
            needsRestart.add((read.isPresent() ? "adding" : "removing") + " [cluster]");
            return running;
        }
        // The open connections would hide this mistake until the next election.
        if (running.filter(NodeTls::trustsItself).isPresent()
                && read.filter(NodeTls::trustsItself).isEmpty()) {
            throw new ConfigurationException(
                    "In [cluster], trusted no longer accepts this node's own certificate, so"
                            + " the other nodes would refuse it. Let every node trust a new certificate before any node uses it");
        }
        return read;
    }

    private void take(PemCertificates certificates) {
        String file = Text.quote(certificates.file().toString());
        Instant expires = certificates.first().getNotAfter().toInstant();
        if (certificates.use() == Use.TRUSTED_CLIENTS || certificates.use() == Use.TRUSTED_NODES) {
            changes.add("took the trusted certificates in " + file);
        } else if (expires.isAfter(Instant.now())) {
            changes.add("took the certificate in " + file + ", which expires at " + expires);
        } else {
            throw new ConfigurationException("The certificate in " + file + " expired at " + expires);
        }
    }

    private void keep(boolean isSame, String setting) {
        if (!isSame) {
            needsRestart.add(setting);
        }
    }

    private static String nameOf(ListenerSettings listener) {
        return "the listener on " + NetUtil.toSocketAddressString(listener.address());
    }
}
