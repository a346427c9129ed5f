package io.parley.tck.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.tck.crash.History.Hold;
import io.parley.tck.crash.History.Operation;
import io.parley.tck.crash.History.Outcome;
import io.parley.tck.crash.History.Sent;
import io.parley.tck.crash.HistoryChecker.Anomaly;
import io.parley.tck.crash.HistoryChecker.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistoryCheckerTest {
    private final List<Operation> operations = new ArrayList<>();
    private String state = History.NO_STATE;

    @Test
    void acceptsRollbacksAndUnknownOutcomesThatWentEitherWay() {
        send(Outcome.OK, "1");
        send(Outcome.FAILED, "2");
        send(Outcome.UNKNOWN, "3");
        send(Outcome.UNKNOWN, "4");
        operations.add(holder(Outcome.FAILED, 0, List.of("1"), "rolled back"));
        operations.add(holder(Outcome.UNKNOWN, 10, List.of("1"), "not committed"));
        operations.add(holder(Outcome.UNKNOWN, 20, List.of("1"), "committed"));
        state = History.fold(state, List.of("1"));
        consume(30, "4");
        drain("committed");
        assertThat(kinds()).isEmpty();
    }

    @Test
    void findsALostMessage() {
        send(Outcome.OK, "1");
        assertThat(kinds()).containsExactly(Kind.LOST);
    }

    @Test
    void findsAMessageThatVanishedAfterARollback() {
        send(Outcome.UNKNOWN, "1");
        operations.add(holder(Outcome.FAILED, 0, List.of("1")));
        assertThat(kinds()).containsExactly(Kind.LOST);
    }

    @Test
    void findsADuplicate() {
        send(Outcome.OK, "1");
        consume(0, "1");
        consume(10, "1");
        assertThat(kinds()).containsExactly(Kind.DUPLICATED);
    }

    @Test
    void findsAnAbortedMessageEvenIfItsReceiverRolledBack() {
        send(Outcome.FAILED, "1");
        operations.add(holder(Outcome.FAILED, 0, List.of("1")));
        assertThat(kinds()).containsExactly(Kind.ABORTED_YET_SEEN);
    }

    @Test
    void findsAMessageThatNobodySent() {
        drain("1");
        assertThat(kinds()).containsExactly(Kind.NEVER_SENT);
    }

    @Test
    void findsMessagesOutOfOrder() {
        send(Outcome.OK, "1");
        send(Outcome.OK, "2");
        consume(0, "2");
        consume(10, "1");
        assertThat(kinds()).containsExactly(Kind.REORDERED);
    }

    @Test
    void findsHalfATransaction() {
        send(Outcome.UNKNOWN, "1", "2");
        consume(0, "1");
        assertThat(kinds()).containsExactly(Kind.TORN);
    }

    @Test
    void findsAReplyThatCommittedWithoutItsReceiveAndState() {
        send(Outcome.OK, "1");
        operations.add(holder(Outcome.UNKNOWN, 0, List.of("1"), "reply"));
        consume(10, "1");
        drain("reply");
        assertThat(kinds()).containsExactly(Kind.DUPLICATED, Kind.WRONG_STATE);
    }

    @Test
    void findsOverlappingHolders() {
        send(Outcome.OK, "1", "2");
        consume(0, "1");
        consume(1, "2");
        assertThat(kinds()).containsExactly(Kind.OVERLAPPING_HOLDERS);
    }

    @Test
    void findsAStaleRead() {
        send(Outcome.OK, "1", "2");
        consume(0, "1");
        state = History.NO_STATE;
        consume(10, "2");
        assertThat(kinds()).containsExactly(Kind.WRONG_STATE);
    }

    @Test
    void findsAFinalStateThatDiffersFromTheReplay() {
        send(Outcome.OK, "1", "2");
        consume(0, "1", "2");
        state = History.fold(History.NO_STATE, List.of("2"));
        assertThat(kinds()).containsExactly(Kind.WRONG_STATE);
    }

    private void send(Outcome outcome, String... ids) {
        operations.add(new Operation("producer", outcome, List.of(), messages(ids), Optional.empty()));
    }

    private void consume(long at, String... ids) {
        operations.add(holder(Outcome.OK, at, List.of(ids)));
        state = History.fold(state, List.of(ids));
    }

    private void drain(String... ids) {
        operations.add(new Operation("drain", Outcome.OK, List.of(ids), List.of(), Optional.empty()));
    }

    private Operation holder(Outcome outcome, long at, List<String> received, String... replies) {
        return new Operation(
                "consumer", outcome, received, messages(replies), Optional.of(new Hold("A", at, at + 5, state)));
    }

    private static List<Sent> messages(String... ids) {
        return Stream.of(ids).map(id -> new Sent(id, "A")).toList();
    }

    private List<Kind> kinds() {
        return HistoryChecker.check(new History(operations, Map.of("A", state))).stream()
                .map(Anomaly::kind)
                .toList();
    }
}
