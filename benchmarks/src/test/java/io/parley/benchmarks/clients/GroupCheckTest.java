package io.parley.benchmarks.clients;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Test;

class GroupCheckTest {
    private final GroupCheck check = new GroupCheck(2);

    @Test
    void letsOneGroupOvertakeAnother() {
        handle(1, 3, 0, 2);
        assertThatNoException().isThrownBy(() -> check.expectTotal(4));
    }

    @Test
    void failsWhenAMessageOvertakesOneOfItsGroup() {
        assertThatIllegalStateException().isThrownBy(() -> handle(0, 4)).withMessageContaining("4 came in place of 2");
    }

    @Test
    void failsWhenAMessageComesTwice() {
        assertThatIllegalStateException().isThrownBy(() -> handle(1, 1)).withMessageContaining("out of order");
    }

    @Test
    void failsWhenTwoSessionsHoldOneGroup() {
        check.enter(0);
        assertThatIllegalStateException().isThrownBy(() -> check.enter(2)).withMessageContaining("at once");
    }

    @Test
    void failsWhenTheLastMessageIsLost() {
        handle(0, 1, 2);
        assertThatIllegalStateException().isThrownBy(() -> check.expectTotal(4)).withMessageContaining("3 messages");
    }

    private void handle(int... numbers) {
        for (int number : numbers) {
            check.enter(number);
            check.leave(number);
        }
    }
}
