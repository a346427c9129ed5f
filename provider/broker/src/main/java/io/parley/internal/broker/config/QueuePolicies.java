package io.parley.internal.broker.config;

import io.parley.broker.management.QueuePolicy;
import io.parley.internal.broker.engine.session.DestinationPattern;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code [queues."pattern"]} tables. A name gets the policy of the most specific pattern that it matches. */
final class QueuePolicies implements Function<String, QueuePolicy> {
    private static final QueuePolicy DEFAULT = QueuePolicy.DEFAULT;

    private enum Undeliverable {
        DEAD_LETTER,
        DISCARD
    }

    private record Rule(DestinationPattern pattern, QueuePolicy policy) {}

    private final List<Rule> rules;

    QueuePolicies(ConfigTable queues) {
        rules = queues.keys().stream()
                .map(key -> queues.checked(key, () -> new Rule(new DestinationPattern(key), read(queues.table(key)))))
                .sorted(Comparator.comparingLong(rule -> -rule.pattern().specificity()))
                .toList();
    }

    @Override
    public QueuePolicy apply(String name) {
        return rules.stream()
                .filter(rule -> rule.pattern().matches(name))
                .findFirst()
                .map(Rule::policy)
                .orElse(DEFAULT);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof QueuePolicies that && rules.equals(that.rules);
    }

    @Override
    public int hashCode() {
        return rules.hashCode();
    }

    private static QueuePolicy read(ConfigTable table) {
        table.allowOnly(
                "attempts",
                "grouped-attempts",
                "ungrouped-attempts",
                "first-delay",
                "minimum-backoff",
                "maximum-backoff",
                "parked-retry",
                "when-exhausted",
                "dead-letter-queue",
                "undeliverable",
                "sticky",
                "exclusive",
                "expiry-queue",
                "deduplication-window",
                "retain",
                "state-expiry");
        Function<String, Integer> count = ConfigValues.number(1, Integer.MAX_VALUE);
        Optional<Integer> attempts = table.value("attempts", count);
        return new QueuePolicy(
                table.value("grouped-attempts", count).or(() -> attempts).orElse(DEFAULT.groupedAttempts()),
                table.value("ungrouped-attempts", count).or(() -> attempts).orElse(DEFAULT.ungroupedAttempts()),
                table.value("first-delay", QueuePolicies::delay).orElse(DEFAULT.firstDelay()),
                table.value("minimum-backoff", QueuePolicies::delay).orElse(DEFAULT.minimumBackoff()),
                table.value("maximum-backoff", QueuePolicies::delay).orElse(DEFAULT.maximumBackoff()),
                table.value("parked-retry", QueuePolicies::delay).orElse(DEFAULT.parkedRetry()),
                table.value("when-exhausted", ConfigValues.choice(QueuePolicy.Action.values()))
                        .orElse(DEFAULT.whenExhausted()),
                table.value("dead-letter-queue", DEFAULT::withDeadLetterQueue)
                        .orElse(DEFAULT)
                        .deadLetterQueue(),
                table.value("undeliverable", ConfigValues.choice(Undeliverable.values()))
                        .equals(Optional.of(Undeliverable.DISCARD)),
                table.flag("sticky"),
                table.flag("exclusive"),
                table.value("expiry-queue", DEFAULT::withExpiryQueue).flatMap(QueuePolicy::expiryQueue),
                table.value("deduplication-window", QueuePolicies::delay).orElse(DEFAULT.deduplicationWindow()),
                table.value("retain", QueuePolicies::keepingTime).orElse(DEFAULT.retain()),
                table.value("state-expiry", QueuePolicies::keepingTime).orElse(DEFAULT.stateExpiry()));
    }

    /** Has a policy check the delay now, so that an error names the delay's own line. */
    private static Duration delay(String text) {
        return DEFAULT.withFirstDelay(ConfigValues.duration(text)).firstDelay();
    }

    private static Duration keepingTime(String text) {
        return DEFAULT.withRetain(ConfigValues.duration(text)).retain();
    }
}
