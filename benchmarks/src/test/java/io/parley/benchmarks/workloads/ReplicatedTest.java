package io.parley.benchmarks.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.parley.benchmarks.providers.Factories;
import io.parley.jms.ParleyConnectionFactory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class ReplicatedTest {
    private final ParleyConnectionFactory unused = new ParleyConnectionFactory("parley://127.0.0.1");
    private final Queue<Boolean> answers = new ArrayDeque<>();
    private final Factories cluster = new Factories(unused, unused, unused, unused, answers::remove);

    @Test
    void startsOnlyWhenEveryMemberHasJoined() throws Exception {
        answers.addAll(List.of(false, true, true));
        Workload work = (factories, sessions, operations) -> {
            assertThat(answers).containsExactly(true);
            return 42;
        };
        assertThat(new Replicated(work).run(cluster, 1, 1)).isEqualTo(42);
    }

    @Test
    void failsARunThatAMemberLeft() {
        answers.addAll(List.of(true, false));
        Workload replicated = new Replicated((factories, sessions, operations) -> 42);
        assertThatIllegalStateException()
                .isThrownBy(() -> replicated.run(cluster, 1, 1))
                .withMessageContaining("left the cluster");
    }
}
