package io.parley.internal.broker.engine.session;

import io.parley.internal.broker.engine.support.Refusal;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.TopicPattern;
import io.parley.internal.protocol.reply.Fault;
import io.parley.protocol.Text;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a connection's user may do. The engine asks on its own thread, so the answers must be quick. */
public interface Rights {
    /** For a broker that has no users. */
    Rights ALL = (right, destination) -> true;

    /** The manage right on this name shows the broker as a whole, its connections and its temporary queues. */
    String WHOLE_BROKER = "broker";

    /** The manage right on this name lets a user see all transactions, and settle other users' branches. */
    String ALL_TRANSACTIONS = "transactions";

    /** In a name that {@link #allows} is asked about, this stands for every word. */
    char EVERY_WORD = '\uFFFE';

    /** This stands for every run of one or more words. */
    char EVERY_RUN_OF_WORDS = '\uFFFF';

    enum Right {
        SEND,
        RECEIVE,
        MANAGE
    }

    /** Whether the user has the right on the queue or topic of that name. */
    boolean allows(Right right, String destination);

    /** The same for an address. With a {@link TopicPattern}, the right must hold for every topic that it matches. */
    default boolean allows(Right right, Address address) {
        if (!TopicPattern.isPattern(address)) {
            return allows(right, address.name());
        }
        List<String> words = TopicPattern.wordsOf(address.name());
        if (Collections.frequency(words, TopicPattern.ANY_WORDS) > TopicPattern.MOST_ANY_WORDS) {
            return allows(right, String.valueOf(EVERY_RUN_OF_WORDS));
        }
        List<String> names = List.of("");
        for (String word : words) {
            String next = "."
                    + (word.equals(TopicPattern.ONE_WORD)
                            ? EVERY_WORD
                            : word.equals(TopicPattern.ANY_WORDS) ? EVERY_RUN_OF_WORDS : word);
            Stream<String> without = word.equals(TopicPattern.ANY_WORDS) ? names.stream() : Stream.empty();
            names = Stream.concat(without, names.stream().map(name -> name + next))
                    .toList();
        }
        return names.stream().allMatch(name -> name.isEmpty() || allows(right, name.substring(1)));
    }

    /** Throws a refusal that names what the user lacks. */
    default void check(Right right, Address address) {
        if (address.kind() != Address.Kind.QUEUE && !address.isTopic() && !address.isTemporary()) {
            throw new Refusal(Fault.INVALID_DESTINATION, address + " is neither a queue nor a topic");
        }
        if (!allows(right, address)) {
            throw new Refusal(
                    Fault.SECURITY,
                    "User " + Text.quote(user().orElse("")) + " does not have the "
                            + right.name().toLowerCase(Locale.ROOT) + " right on "
                            + (TopicPattern.isPattern(address) ? "every topic that matches " : "") + address);
        }
    }

    /** The user's name, if the broker has users. */
    default Optional<String> user() {
        return Optional.empty();
    }

    /** Whether the user has the manage right on any name. */
    default boolean managesAnything() {
        return allows(Right.MANAGE, WHOLE_BROKER);
    }

    /** Whether the login has ceased to be valid, for good, because its user has been removed. */
    default boolean isRevoked() {
        return false;
    }
}
