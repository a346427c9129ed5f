package io.parley.internal.broker.security;

import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.Rights;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.security.auth.x500.X500Principal;

/**
 * Someone who may connect, and the destinations on which they have each right.
 *
 * @param subjects those of the client certificates that log in as this user
 */
public record User(
        String name,
        List<Password> passwords,
        List<X500Principal> subjects,
        Map<Right, List<DestinationPattern>> grants)
        implements Rights {

    @Override
    public boolean allows(Right right, String destination) {
        for (DestinationPattern pattern : grants.getOrDefault(right, List.of())) {
            if (pattern.matches(destination)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean managesAnything() {
        return !grants.getOrDefault(Right.MANAGE, List.of()).isEmpty();
    }

    @Override
    public Optional<String> user() {
        return Optional.of(name);
    }

    /** Those of the passwords that are known only by their slow hashes. */
    List<PasswordHash> hashes() {
        return passwords.stream()
                .filter(PasswordHash.class::isInstance)
                .map(PasswordHash.class::cast)
                .toList();
    }
}
