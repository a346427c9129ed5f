package io.parley.examples.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.parley.conversation.Conversations;
import io.parley.conversation.Group;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Turns events into balances. Each account is a group, and its balance is that group's state. Messages and state
 * commit together, so wherever a run is killed, the next one carries on from there.
 */
final class Ledger {
    private static final int THREADS = 4;
    private static final int BATCH = 100;
    private static final Duration WAIT = Duration.ofMillis(200);

    private final JMSContext jms;
    private final List<Event> events;
    private final String name;
    private final Queue accounts;
    private final Queue progress;

    /** The context must be transacted. */
    Ledger(JMSContext jms, List<Event> events) {
        this(jms, events, "");
    }

    /** The same events make a separate ledger for each edition. */
    Ledger(JMSContext jms, List<Event> events, String edition) {
        // The queues are named after the events, so another file, or a changed one, gets a ledger of its own.
        this.name = "ledger." + UUID.nameUUIDFromBytes((edition + events).getBytes(UTF_8));
        this.jms = jms;
        this.events = events;
        this.accounts = jms.createQueue(name);
        this.progress = jms.createQueue(name + ".progress");
    }

    /** The queue of events. */
    String queue() {
        return name;
    }

    /** Sends the events that no earlier run has sent. Their count is itself a state, committed with each batch. */
    void load() {
        int sent;
        do {
            Group bookmark = Conversations.of(jms).lockGroup(progress, "sent");
            int from = bookmark.state()
                    .map(state -> ByteBuffer.wrap(state).getInt())
                    .orElse(0);
            sent = Math.min(from + BATCH, events.size());
            for (Event event : events.subList(from, sent)) {
                jms.createProducer()
                        .setProperty("JMSXGroupID", event.account())
                        .send(accounts, event.amount().toString());
            }
            bookmark.setState(ByteBuffer.allocate(Integer.BYTES).putInt(sent).array());
            jms.commit();
        } while (sent < events.size());
    }

    /** Posts the waiting events on several threads. They need no locks of their own: a group has one holder. */
    void post() throws InterruptedException, ExecutionException {
        Callable<Void> worker = () -> {
            try (JMSContext own = jms.createContext(JMSContext.SESSION_TRANSACTED)) {
                Conversations conversations = Conversations.of(own);
                while (true) {
                    Group account = conversations.nextGroup(accounts, WAIT).orElse(null);
                    if (account == null) {
                        return null;
                    }
                    update(account, account.receive(BATCH));
                    own.commit();
                }
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            for (Future<Void> result : threads.invokeAll(Collections.nCopies(THREADS, worker))) {
                result.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    /** Reads the final balances. */
    SortedMap<String, BigDecimal> balances() throws JMSException {
        Map<String, Long> eventCounts = events.stream().collect(groupingBy(Event::account, counting()));
        SortedMap<String, BigDecimal> balances = new TreeMap<>();
        for (Map.Entry<String, Long> account : eventCounts.entrySet()) {
            balances.put(account.getKey(), finalBalance(account.getKey(), account.getValue()));
        }
        return balances;
    }

    /** The threads pass over an account that a killed run left locked or waiting for a retry, so finish it here. */
    private BigDecimal finalBalance(String id, long eventCount) throws JMSException {
        while (true) {
            Group account = Conversations.of(jms).lockGroup(accounts, id);
            Balance balance = balanceOf(account);
            if (balance.events() >= eventCount) {
                jms.commit();
                return balance.amount();
            }
            update(account, account.receive(BATCH, WAIT));
            jms.commit();
        }
    }

    private static void update(Group account, List<Message> messages) throws JMSException {
        Balance balance = balanceOf(account);
        for (Message message : messages) {
            balance = balance.plus(new BigDecimal(message.getBody(String.class)));
        }
        account.setState(balance.encode());
    }

    private static Balance balanceOf(Group account) {
        return account.state().map(Balance::decode).orElse(Balance.ZERO);
    }
}
