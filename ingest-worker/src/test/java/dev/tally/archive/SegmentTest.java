package dev.tally.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import dev.tally.kafka.KafkaPartitionRecords;
import dev.tally.place.Place;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentTest {
    private static final Partition PARTITION = new Partition("events", 0);

    @TempDir
    Path directory;

    @Test
    void aFileThatEndsInAMarkerHasTheMarkersEpoch() {
        assertThat(epochOf(OptionalLong.empty(), List.of(record(0, 3)), 2, 4)).isEqualTo(4);
        assertThat(epochOf(OptionalLong.empty(), List.of(), 2, 4)).isEqualTo(4);
    }

    @Test
    void aFileThatIsCutNeverTakesALaterEpoch() {
        assertThat(epochOf(OptionalLong.of(1), List.of(record(0, 3), record(1, 4)), 2, 4))
                .isEqualTo(3);
        assertThat(epochOf(OptionalLong.of(2), List.of(record(0, 3), record(2, 3)), 4, 4))
                .isEqualTo(3);
        assertThat(epochOf(OptionalLong.of(2), List.of(record(0, 3), record(2, 4)), 4, 4))
                .isEqualTo(-1);
    }

    private int epochOf(OptionalLong claim, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, long end, int epoch) {
        try (Segment segment = new Segment(PARTITION, "id", 0, claim, new RollPolicy(1 << 20, Duration.ofHours(1)))) {
            segment.append(
                    new KafkaPartitionRecords(
                            PARTITION, records, new OffsetAndMetadata(end, Optional.of(epoch), ""), false),
                    false);
            return segment.writeTo(Place.open(directory.toString(), Map.of())).epoch();
        }
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> record(long offset, int epoch) {
        return new ConsumerRecord<>(
                "events",
                0,
                offset,
                0,
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                null,
                new RecordHeaders(),
                Optional.of(epoch));
    }
}
