package io.parley.tck.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.conversation.Conversations;
import io.parley.conversation.Group;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.tck.history.History;
import io.parley.tck.history.History.Hold;
import io.parley.tck.history.History.Operation;
import io.parley.tck.history.History.Outcome;
import io.parley.tck.history.History.Sent;
import io.parley.tck.history.History.Span;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One session of a {@link Workload}. It records all that it does, and connects afresh after any exception. */
final class Worker {
    static final String WORK = "work";
    static final String REPLIES = "replies";
    static final List<String> GROUPS =
            IntStream.range(0, 8).mapToObj(number -> "group-" + number).toList();
    private static final int WAIT_MILLIS = 100;

    enum Role {
        SEND,
        SEND_IN_TRANSACTIONS,
        RECEIVE,
        NEXT_GROUP
    }

    final Role role;
    final AtomicInteger commits = new AtomicInteger();
    volatile boolean stopping;

    private final String name;
    private final Random random;
    private final Consumer<Operation> recorder;
    private final List<String> received = new ArrayList<>();
    private final List<Sent> sent = new ArrayList<>();
    private List<Hold> holds = List.of();
    private Outcome outcome = Outcome.FAILED;
    private long askedAt;
    private int messages;

    Worker(Role role, int seed, Consumer<Operation> recorder) {
        this.role = role;
        this.name = role + "-" + seed;
        this.random = new Random(seed);
        this.recorder = recorder;
    }

    boolean isProducer() {
        return role == Role.SEND || role == Role.SEND_IN_TRANSACTIONS;
    }

    Void run(String url) throws InterruptedException {
        int mode = role == Role.SEND ? JMSContext.AUTO_ACKNOWLEDGE : JMSContext.SESSION_TRANSACTED;
        while (!stopping) {
            try (JMSContext jms = new ParleyConnectionFactory(url).createContext(mode)) {
                JMSConsumer consumer = role == Role.RECEIVE ? jms.createConsumer(jms.createQueue(WORK)) : null;
                while (!stopping) {
                    step(jms, consumer);
                }
            } catch (JMSException | JMSRuntimeException e) {
                Thread.sleep(20);
            }
        }
        return null;
    }

    private void step(JMSContext jms, JMSConsumer consumer) throws JMSException, InterruptedException {
        try {
            switch (role) {
                case SEND -> sendAlone(jms);
                case SEND_IN_TRANSACTIONS -> sendSeveral(jms);
                case RECEIVE -> receive(jms, consumer);
                case NEXT_GROUP -> nextGroup(jms);
            }
        } catch (TransactionRolledBackRuntimeException e) {
            outcome = Outcome.FAILED;
            throw e;
        } finally {
            record();
        }
        if (isProducer()) {
            // Keeps the backlog short, so that consumers compete for the groups.
            Thread.sleep(1);
        }
    }

    private void sendAlone(JMSContext jms) {
        commit(() -> send(jms, WORK, anyGroup()));
    }

    private void sendSeveral(JMSContext jms) {
        for (int left = 1 + random.nextInt(4); left > 0; left--) {
            send(jms, WORK, anyGroup());
        }
        settle(jms);
    }

    private void receive(JMSContext jms, JMSConsumer consumer) throws JMSException, InterruptedException {
        Message message = consumer.receive(WAIT_MILLIS);
        if (message != null) {
            handle(jms, System.nanoTime(), Conversations.of(jms).groupOf(message), List.of(message));
        }
    }

    private void nextGroup(JMSContext jms) throws JMSException, InterruptedException {
        Optional<Group> next = Conversations.of(jms).nextGroup(jms.createQueue(WORK), Duration.ofMillis(WAIT_MILLIS));
        if (next.isPresent()) {
            handle(jms, System.nanoTime(), next.get(), next.get().receive(1 + random.nextInt(10)));
        }
    }

    private void handle(JMSContext jms, long lockedAt, Group group, List<Message> batch)
            throws JMSException, InterruptedException {
        for (Message message : batch) {
            received.add(message.getBody(String.class));
            send(jms, REPLIES, group.id());
        }
        String state = stateOf(group);
        if (random.nextInt(20) == 0) {
            // A quick handler is covered by its reservation. One that outlasts that has only its lock.
            Thread.sleep(WAIT_MILLIS);
        }
        String folded = History.fold(state, received);
        group.setState(folded.getBytes(UTF_8));
        holds = List.of(new Hold(group.id(), new Span(lockedAt, System.nanoTime()), state, folded));
        settle(jms);
    }

    static String stateOf(Group group) {
        return group.state().map(bytes -> new String(bytes, UTF_8)).orElse(History.NO_STATE);
    }

    private void send(JMSContext jms, String queue, String group) {
        Sent message = new Sent(name + "/" + ++messages, queue + "/" + group);
        sent.add(message);
        jms.createProducer().setProperty("JMSXGroupID", group).send(jms.createQueue(queue), message.id());
    }

    private void settle(JMSContext jms) {
        if (random.nextInt(20) == 0) {
            jms.rollback();
        } else {
            commit(jms::commit);
        }
    }

    private void commit(Runnable call) {
        askedAt = System.nanoTime();
        outcome = Outcome.UNKNOWN;
        call.run();
        outcome = Outcome.OK;
    }

    private void record() {
        if (!received.isEmpty() || !sent.isEmpty()) {
            Span commit = new Span(askedAt, outcome == Outcome.OK ? System.nanoTime() : Span.NEVER);
            recorder.accept(new Operation(outcome, commit, List.copyOf(received), List.copyOf(sent), holds, List.of()));
        }
        if (outcome == Outcome.OK) {
            commits.incrementAndGet();
        }
        received.clear();
        sent.clear();
        holds = List.of();
        outcome = Outcome.FAILED;
    }

    private String anyGroup() {
        return GROUPS.get(random.nextInt(GROUPS.size()));
    }
}
