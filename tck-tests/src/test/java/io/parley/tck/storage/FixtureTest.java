package io.parley.tck.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.parley.broker.Broker;
import io.parley.broker.BrokerSettings;
import io.parley.broker.DataDirectory;
import io.parley.internal.broker.RunningBroker;
import io.parley.internal.broker.engine.record.Change;
import io.parley.internal.broker.engine.record.CheckpointItem;
import io.parley.internal.broker.engine.record.Effect;
import io.parley.internal.broker.journal.recovery.VerifyingJournal;
import io.parley.internal.protocol.Encodable;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.jms.ParleyConnectionFactory;
import io.parley.tck.support.Churn;
import io.parley.tck.support.SmallSegments;
import io.parley.testing.servers.DataFiles;
import io.parley.testing.servers.TestClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data that an earlier build wrote is read as it was meant. */
class FixtureTest {
    @TempDir
    Path directory;

    private Fixture fixture;
    private Path data;
    private Path copy;

    @BeforeEach
    void unpack() throws IOException {
        data = directory.resolve("data");
        copy = directory.resolve("copy");
        fixture = Fixture.unpack(data);
    }

    @Test
    void everythingIsAsItWasLeft() throws Exception {
        assertThat(DataDirectory.verify(data).damage()).isEmpty();
        FixtureContents.check(fixture, data);
    }

    @Test
    void everythingOutlivesThisVersionsCompaction() throws Exception {
        TestClock clock = fixture.clock();
        Broker broker = RunningBroker.open(BrokerSettings.in(data).withSegmentBytes(SmallSegments.BYTES), clock);
        try (broker) {
            // Compaction pauses when the next segment is late, and would never go on if the clock stood still.
            Churn.untilAllIsRewritten(
                    new ParleyConnectionFactory("parley://127.0.0.1:" + broker.listen(0)),
                    data,
                    () -> clock.advance(Duration.ofMillis(5)));
        }
        FixtureContents.check(fixture, data);
    }

    @Test
    void everythingOutlivesABackupAndARestore() throws Exception {
        DataDirectory.backup(data, directory.resolve("backup"));
        DataDirectory.restore(directory.resolve("backup"), copy);
        FixtureContents.check(fixture, copy);
    }

    @Test
    void everythingOutlivesASalvage() throws Exception {
        DataDirectory.salvage(data, copy);
        FixtureContents.check(fixture, copy);
    }

    @Test
    void itHasEveryKindOfRecordEffectAndCheckpointItem() throws IOException {
        List<CheckpointItem> items = new ArrayList<>();
        List<Change> records = new ArrayList<>();
        try (VerifyingJournal journal = new VerifyingJournal(data)) {
            journal.replay(
                    part -> {
                        for (ByteBuf rest = Unpooled.wrappedBuffer(part); rest.isReadable(); ) {
                            items.add(CheckpointItem.CODEC.read(rest));
                        }
                    },
                    record -> records.add(Change.CODEC.read(Unpooled.wrappedBuffer(record))));
        }
        List<Effect> effects = new ArrayList<>();
        for (Change record : records) {
            if (record instanceof Change.Committed committed) {
                effects.addAll(committed.changes().effects());
            } else if (record instanceof Change.BrokerStep happened) {
                effects.add(happened.effect());
            }
        }
        // The identity is recorded once, so by now it is in the checkpoint.
        for (CheckpointItem item : items) {
            if (item instanceof CheckpointItem.Setting setting
                    && setting.change() instanceof Change.Identified identity) {
                records.add(identity);
            }
        }
        assertHasTags(Change.CODEC, records, 21);
        assertHasTags(Effect.CODEC, effects, 8);
        assertHasTags(CheckpointItem.CODEC, items, 7);
    }

    private static <T extends Encodable> void assertHasTags(TaggedCodec<T> codec, List<T> values, int kinds) {
        assertThat(values.stream().map(value -> tagOf(codec, value)).distinct().sorted())
                .isEqualTo(IntStream.rangeClosed(1, kinds).boxed().toList());
    }

    private static <T extends Encodable> int tagOf(TaggedCodec<T> codec, T value) {
        ByteBuf encoded = Unpooled.buffer();
        codec.write(encoded, value);
        return encoded.readByte();
    }

    @Test
    void aNewerFormatIsRefusedByNameAndLeftAlone() throws IOException {
        ByteBuffer control =
                ByteBuffer.wrap(Files.readAllBytes(DataFiles.control(data))).order(ByteOrder.LITTLE_ENDIAN);
        Files.write(
                DataFiles.control(data), control.putInt(16, 99).putInt(20, ~99).array());
        Map<Path, ByteBuffer> before = DataFiles.read(directory);
        for (ThrowingCallable call : List.<ThrowingCallable>of(
                () -> Broker.open(data),
                () -> DataDirectory.verify(data),
                () -> DataDirectory.backup(data, copy),
                () -> DataDirectory.restore(data, copy),
                () -> DataDirectory.salvage(data, copy))) {
            assertThatThrownBy(call).hasMessageContainingAll("needs format 99", "reads only up to format");
        }
        assertThat(DataFiles.read(directory)).isEqualTo(before);
    }
}
