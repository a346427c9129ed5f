package io.parley.internal.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.broker.engine.session.DestinationPattern;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.reply.OfferItem;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.testing.Seeds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Patterns against a plain recursive match, on seeded names from so few words that they often meet. */
class WildcardTest {
    private static final List<String> WORDS = List.of("a", "b", "");
    private static final List<String> PATTERN_WORDS = List.of("a", "b", "", "*", "#", ">");
    private static final List<String> GRANT_WORDS = List.of("a", "b", "*", "**", "a*");

    @Test
    void aPublishReachesEachMatchingSubscriptionOnceAsTheyComeAndGo() {
        Random random = Seeds.random(19);
        Rig rig = new Rig();
        Rig.Caller sender = rig.connect().open(false);
        Map<Rig.Caller, String> subscribers = new LinkedHashMap<>();
        int deliveries = 0;
        for (int round = 0; round < 400; round++) {
            Rig.Caller added = rig.connect().open(true);
            subscribers.put(added, name(random, PATTERN_WORDS));
            added.call(new Command.OpenConsumer(
                    1,
                    new ConsumerSource(
                            topic(subscribers.get(added)), null, ConsumerSource.Kind.PRIVATE, "s", false, false)));
            if (subscribers.size() > 20) {
                Rig.Caller closed = List.copyOf(subscribers.keySet()).get(random.nextInt(20));
                closed.call(new Command.CloseConsumer(1));
                subscribers.remove(closed);
            }
            String topic = name(random, WORDS);
            sender.call(new Command.Send(new OutgoingMessage(topic(topic), null, 4, true, 0, 0, Rig.content("m", 4))));
            for (Map.Entry<Rig.Caller, String> subscriber : subscribers.entrySet()) {
                List<OfferItem> received = subscriber.getKey().fetch(new DemandTarget.Messages(List.of(1)));
                assertThat(received)
                        .as(subscriber.getValue() + " and " + topic)
                        .hasSize(matches(subscriber.getValue(), topic) ? 1 : 0);
                deliveries += received.size();
                subscriber.getKey().commit();
            }
        }
        assertThat(deliveries).isGreaterThan(400);
    }

    @Test
    void aRightOnAPatternIsARightOnEveryTopicThatItMatches() {
        Random random = Seeds.random(20);
        int allowed = 0;
        for (int round = 0; round < 3000; round++) {
            List<DestinationPattern> grants = Stream.generate(() -> new DestinationPattern(name(random, GRANT_WORDS)))
                    .limit(2)
                    .toList();
            Rights rights = (right, name) -> grants.stream().anyMatch(grant -> grant.matches(name));
            String pattern = name(random, PATTERN_WORDS);
            if (rights.allows(Rights.Right.RECEIVE, topic(pattern))) {
                allowed++;
                assertThat(Stream.generate(() -> name(random, WORDS))
                                .limit(50)
                                .filter(topic -> !topic.isEmpty() && matches(pattern, topic)))
                        .as(pattern)
                        .allMatch(topic -> rights.allows(Rights.Right.RECEIVE, topic));
            }
        }
        assertThat(allowed).isGreaterThan(100);
    }

    private static String name(Random random, List<String> words) {
        return String.join(
                ".",
                Stream.generate(() -> words.get(random.nextInt(words.size())))
                        .limit(1 + random.nextInt(4))
                        .toList());
    }

    private static Address topic(String name) {
        return new Address(Address.Kind.TOPIC, name);
    }

    private static boolean matches(String pattern, String topic) {
        return matches(List.of(pattern.split("\\.", -1)), List.of(topic.split("\\.", -1)));
    }

    private static boolean matches(List<String> pattern, List<String> topic) {
        if (pattern.isEmpty()) {
            return topic.isEmpty();
        }
        String word = pattern.get(0);
        List<String> rest = pattern.subList(1, pattern.size());
        if (word.equals("#") || word.equals(">")) {
            return matches(rest, topic) || (!topic.isEmpty() && matches(pattern, topic.subList(1, topic.size())));
        }
        return !topic.isEmpty()
                && (word.equals("*") || word.equals(topic.get(0)))
                && matches(rest, topic.subList(1, topic.size()));
    }
}
