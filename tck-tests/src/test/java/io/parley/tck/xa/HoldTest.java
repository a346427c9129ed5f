package io.parley.tck.xa;

import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.jms.xa.ParleyXAResource;
import io.parley.tck.support.Texts;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stays hidden after a two-phase commit, while the database may still be committing. */
class HoldTest extends WithBranches {

    @BeforeEach
    void freeze() {
        broker.clock().freeze();
    }

    @Test
    void aBareResourceShowsItsSendsAtOnceAndFreesItsGroupsAfterFiveSeconds() throws Exception {
        member().start(id).handlesA1().end().prepare().commit();
        assertThat(replies()).containsExactly("done");
        assertHeldForFiveSeconds();
        assertThat(drain(queue)).containsExactly("A2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"start", "createMessage", "close"})
    void theSessionsNextCallFreesItsGroups(String call) throws Exception {
        Member member = member().start(id).handlesA1().end().prepare().commit();
        assertLocked();
        switch (call) {
            case "start" -> member.start(Id.fresh());
            case "createMessage" -> member.jms.createMessage();
            default -> member.jms.close();
        }
        assertOutcome(true);
    }

    @Test
    void sendsAndGroupsWaitForAPromisedCompletionHoweverLong() throws Exception {
        Member member = member().start(id).handlesA1();
        Runnable completion = member.xa.awaitCompletion();
        member.end().prepare().commit();
        member.start(Id.fresh()).end().commitInOnePhase();
        broker.advance(Duration.ofHours(1));
        assertLocked();
        assertThat(replies()).isEmpty();
        completion.run();
        completion.run();
        assertOutcome(true);
    }

    @Test
    void aPromisedCompletionOutlivesItsSession() throws Exception {
        XAConnection connection = closeLater(broker.factory().createXAConnection());
        connection.start();
        XASession session = connection.createXASession();
        ParleyXAResource xa = (ParleyXAResource) session.getXAResource();
        xa.start(id, TMNOFLAGS);
        assertThat(Texts.of(session.createConsumer(queue).receiveNoWait())).isEqualTo("A1");
        Runnable completion = xa.awaitCompletion();
        session.close();
        xa.end(id, TMSUCCESS);
        xa.prepare(id);
        xa.commit(id, false);
        broker.advance(Duration.ofHours(1));
        assertLocked();
        completion.run();
        assertThat(drain(queue)).containsExactly("A2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDisconnectOrARestartStartsTheFiveSeconds(boolean restart) throws Exception {
        Member member = member().start(id).handlesA1();
        member.xa.awaitCompletion();
        member.end().prepare().commit();
        broker.advance(Duration.ofMinutes(1));
        if (restart) {
            broker.restart();
        } else {
            member.jms.close();
        }
        assertThat(replies()).isEmpty();
        assertHeldForFiveSeconds();
        assertOutcome(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCommitByRecoveryStartsTheFiveSecondsWhateverTheSessionDoesNext(boolean promised) throws Exception {
        Member member = member().start(id).handlesA1();
        if (promised) {
            member.xa.awaitCompletion();
        }
        member.end().prepare();
        member().xa.commit(id, false);
        member.start(Id.fresh()).end().commitInOnePhase();
        assertHeldForFiveSeconds();
        assertOutcome(true);
    }

    @Test
    void aRollbackHoldsNothing() throws Exception {
        Member member = member().start(id).handlesA1();
        member.xa.awaitCompletion();
        member.end().prepare().xa.rollback(id);
        assertOutcome(false);
    }
}
