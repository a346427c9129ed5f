package io.parley.internal.broker.config;

import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.Rights.Right;
import io.parley.internal.broker.security.Password;
import io.parley.internal.broker.security.PasswordHash;
import io.parley.internal.broker.security.User;
import io.parley.internal.broker.security.Users;
import io.parley.protocol.Text;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.security.auth.x500.X500Principal;

/** The {@code [users.name]} tables, and {@code anonymous}. */
final class UserTables {
    private static final int MOST_PASSWORDS = 2;

    private UserTables() {}

    static Users read(ConfigTable root) {
        ConfigTable tables = root.table("users");
        Optional<String> anonymous = root.value("anonymous", name -> {
            if (!tables.keys().contains(name)) {
                throw new IllegalArgumentException("There is no user " + Text.quote(name));
            }
            return name;
        });
        Map<String, User> users = new HashMap<>();
        for (String name : tables.keys()) {
            ConfigTable table = tables.table(name);
            table.allowOnly("password", "password-hash", "certificate-subject", "send", "receive", "manage");
            User user = new User(name, passwords(table), subjects(table, users.values()), grants(table));
            if (user.passwords().isEmpty() && user.subjects().isEmpty() && !anonymous.equals(Optional.of(name))) {
                throw tables.error(name, "The user needs a password, a password-hash or a certificate-subject");
            }
            users.put(name, user);
        }
        return new Users(Map.copyOf(users), anonymous.map(users::get).orElse(null));
    }

    private static List<Password> passwords(ConfigTable user) {
        if (user.keys().containsAll(List.of("password", "password-hash"))) {
            throw user.error("password", "A user has a password or a password-hash, but not both");
        }
        boolean plain = user.keys().contains("password");
        String key = plain ? "password" : "password-hash";
        List<Password> passwords = user.secrets(key, plain ? Password::plain : PasswordHash::parse);
        if (passwords.size() > MOST_PASSWORDS) {
            throw user.error(key, "A user has one password, or two during a rotation");
        }
        return passwords;
    }

    private static List<X500Principal> subjects(ConfigTable user, Collection<User> others) {
        return user.secrets("certificate-subject", text -> {
            X500Principal subject = subject(text);
            for (User other : others) {
                if (other.subjects().contains(subject)) {
                    throw new IllegalArgumentException(
                            "The user " + Text.quote(other.name()) + " has this subject too");
                }
            }
            return subject;
        });
    }

    private static X500Principal subject(String text) {
        String problem = Text.quote(text) + " is not a subject such as \"CN=clerk,O=Acme\"";
        if (text.isBlank()) {
            throw new IllegalArgumentException(problem);
        }
        try {
            return new X500Principal(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    private static Map<Right, List<DestinationPattern>> grants(ConfigTable user) {
        Map<Right, List<DestinationPattern>> grants = new EnumMap<>(Right.class);
        for (Right right : Right.values()) {
            grants.put(right, user.list(ConfigValues.nameOf(right), DestinationPattern::new));
        }
        return grants;
    }
}
