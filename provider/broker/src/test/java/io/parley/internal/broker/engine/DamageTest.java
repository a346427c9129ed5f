package io.parley.internal.broker.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.broker.management.GroupStatus;
import io.parley.catalog.Contract;
import io.parley.catalog.MessageType;
import io.parley.catalog.Service;
import io.parley.internal.broker.engine.scheduling.DamagedGroups;
import io.parley.internal.broker.engine.session.Rights;
import io.parley.internal.broker.engine.upkeep.OfflineScan;
import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.message.Headers;
import io.parley.internal.protocol.reply.Event;
import io.parley.internal.protocol.request.Action;
import io.parley.internal.protocol.request.Command;
import io.parley.internal.protocol.request.ConsumerSource;
import io.parley.internal.protocol.request.DemandTarget;
import io.parley.internal.protocol.request.OutgoingMessage;
import io.parley.internal.protocol.request.StateWrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A payload that cannot be read holds up only its own group, whoever comes across it. */
class DamageTest {
    private static final Address QUEUE = Address.queue("a");
    private static final GroupKey GROUP = new GroupKey(QUEUE, "x");
    private static final GroupKey SET_ASIDE = new GroupKey(QUEUE, DamagedGroups.SET_ASIDE);
    private static final DemandTarget MESSAGES = new DemandTarget.Messages(List.of(1));
    private static final byte[] BAD = Rig.content("bad", 4);

    private final FaultyJournal journal = new FaultyJournal(4096);
    private Rig rig = new Rig(journal);
    private Rig.Caller caller = rig.connect().open(true);

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "JMSPriority = 4")
    void itsGroupIsParkedUntilItIsSkippedAndTheOthersGoOn(String selector) {
        caller.commit(
                message("x", "bad"),
                message("x", "x2"),
                message("y", "y1"),
                message(null, "bad"),
                message(null, "bad"),
                message(null, "plain"));
        damage();
        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, selector)));
        assertThat(receiveAll()).containsExactly("y1", "plain");
        assertThat(damaged()).containsExactly("x", DamagedGroups.SET_ASIDE);
        assertThat(why(GROUP).explanation()).contains("message 1 is damaged", "segment", "Skip");
        assertThat(rig.<Boolean>operate(operations -> operations.resume(GROUP))).isFalse();

        for (GroupKey group : List.of(GROUP, SET_ASIDE, SET_ASIDE)) {
            assertThat(why(group).reason()).isEqualTo(GroupStatus.Reason.DAMAGED);
            assertThat(rig.<Boolean>operate(operations -> operations.skip(group)))
                    .isTrue();
        }
        assertThat(damaged()).isEmpty();
        assertThat(receiveAll()).containsExactly("x2");
    }

    @Test
    void compactionLeavesItWhereItIsAndAMendedFileFreesItsGroup() {
        caller.commit(message("x", "bad"), message("x", "x2"), message(null, "bad"));
        damage();
        for (int count = 0; count < 500; count++) {
            caller.commit(
                    new OutgoingMessage(Address.queue("waste"), null, 4, true, rig.millis() + 1, 0, new byte[500]));
            rig.pass(10);
        }
        assertThat(journal.checkpoints).isPositive();
        assertThat(damaged()).containsExactly("x", DamagedGroups.SET_ASIDE);

        journal.damaged = payload -> false;
        rig = rig.restart();
        caller = rig.connect().open(true);
        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        assertThat(receiveAll()).containsExactly("bad", "x2", "bad");
    }

    @Test
    void damagedStateIsNeverServedAndCanBeDeleted() {
        caller.fetch(new DemandTarget.NamedGroup(GROUP));
        caller.call(new Command.Commit(
                1,
                0,
                null,
                List.of(message("x", "x1"), message("y", "y1")),
                List.of(new StateWrite(GROUP, BAD)),
                null));
        damage();
        assertThat(caller.fetch(new DemandTarget.NextGroup(QUEUE, false))
                        .get(0)
                        .group()
                        .id())
                .isEqualTo("y");
        caller.commit();
        caller.fetch(new DemandTarget.NamedGroup(GROUP));
        assertThat(caller.denial.message()).contains("'x'", "state is damaged");
        assertThatThrownBy(() -> rig.operate(operations -> operations.skip(GROUP)))
                .hasMessageContaining("Delete the state");

        assertThat(rig.<Boolean>operate(operations -> operations.deleteState(GROUP)))
                .isTrue();
        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        assertThat(receiveAll()).containsExactly("x1");
        assertThat(damaged()).isEmpty();
    }

    @Test
    void aSkipFreesItsGroupThoughAnEarlierMessageHasFailedSince() {
        caller.commit(message("x", "x1"), message("x", "bad"), message("x", "x3"));
        damage();
        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        caller.call(new Command.Rollback(caller.fetch(MESSAGES).size(), false));
        assertThat(rig.<Boolean>operate(operations -> operations.skip(GROUP))).isTrue();
        assertThat(receiveAll()).containsExactly("x1", "x3");
    }

    @Test
    void aBrowserPassesOverIt() {
        caller.commit(message("x", "bad"), message("y", "y1"));
        damage();
        Event.Page page = (Event.Page) caller.call(new Command.Browse(1, ConsumerSource.queue(QUEUE, null)));
        assertThat(page.messages()).hasSize(1);
        assertThat(damaged()).containsExactly("x");
    }

    @Test
    void aSalvageKeepsTheEndOfADialogWhosePropertiesAreDamaged() {
        DialogHandle side = new DialogHandle(new UUID(0, 1), true);
        rig.operate(operations -> operations.declare(Rights.ALL, Service.named(QUEUE.name())));
        caller.commit(
                new Action.Begin(side, "a", "a", Contract.DEFAULT, new GroupKey(QUEUE, side.toString()), 0),
                new Action.SendMessage(side, Rig.content("request", 4)),
                new Action.End(side, null, BAD));
        damage();

        FaultyJournal salvaged = new FaultyJournal();
        assertThat(OfflineScan.take(journal.upTo(journal.end()), true, salvaged, rig)
                        .losses())
                .isEmpty();

        rig = rig.restartFrom(salvaged);
        caller = rig.connect().open(true);
        caller.call(new Command.OpenConsumer(1, ConsumerSource.queue(QUEUE, null)));
        assertThat(caller.fetch(MESSAGES))
                .extracting(item -> Headers.decode(item.delivery().content()).type())
                .containsExactly(MessageType.DEFAULT, MessageType.END_DIALOG);
    }

    private void damage() {
        journal.damaged = payload -> Arrays.equals(payload, BAD);
    }

    private GroupStatus why(GroupKey group) {
        return rig.operate(operations -> operations.groups.why(group, null));
    }

    private List<String> damaged() {
        return rig.operate(operations -> operations.queues.overview()).damaged().stream()
                .map(GroupStatus::id)
                .toList();
    }

    private List<String> receiveAll() {
        List<String> ids = new ArrayList<>();
        while (!caller.fetch(MESSAGES).isEmpty()) {
            caller.offered.forEach(
                    item -> ids.add(Headers.decode(item.delivery().content()).messageId()));
            caller.commit();
        }
        return ids;
    }

    private static OutgoingMessage message(String group, String id) {
        return new OutgoingMessage(QUEUE, group, 4, true, 0, 0, Rig.content(id, 4));
    }
}
