package io.parley.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RosterTest {
    private static final class Member extends Roster.Member {}

    @Test
    void aRoundVisitsOnceEachMemberThatWasThereAndStays() {
        Random random = new Random(1);
        Roster<Member> roster = new Roster<>();
        List<Member> members = new ArrayList<>();
        Set<Member> due = new HashSet<>();
        for (int step = 0; step < 20_000; step++) {
            int choice = members.isEmpty() ? 0 : random.nextInt(4);
            if (choice == 0) {
                members.add(new Member());
                roster.add(members.get(members.size() - 1));
            } else if (choice == 1) {
                Member member = members.remove(random.nextInt(members.size()));
                roster.remove(member);
                due.remove(member);
            } else if (choice == 2) {
                Member member = members.get(random.nextInt(members.size()));
                assertThat(roster.visit(member)).isEqualTo(due.remove(member));
            } else if (due.isEmpty()) {
                assertThat(roster.visitNext()).isNull();
                roster.beginRound();
                due.addAll(members);
            } else {
                assertThat(due.remove(roster.visitNext())).isTrue();
            }
        }
    }
}
