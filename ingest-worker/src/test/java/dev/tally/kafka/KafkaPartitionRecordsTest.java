package dev.tally.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.event.Partition;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class KafkaPartitionRecordsTest {
    @Test
    void aLargeRecordAmongAFewSmallOnesCountsInFull() {
        assertThat(slice(IntStream.of(10, 900_000, 10)).bytes()).isBetween(900_000L, 901_000L);
    }

    @Test
    void manyRecordsOfOneSizeHaveThatMean() {
        assertThat(slice(IntStream.generate(() -> 40).limit(1_000)).bytesPerRecord())
                .isEqualTo(40);
    }

    private static KafkaPartitionRecords slice(IntStream sizes) {
        var records = sizes.mapToObj(size -> new ConsumerRecord<ByteBuffer, ByteBuffer>(
                        "t",
                        0,
                        0,
                        0,
                        TimestampType.CREATE_TIME,
                        0,
                        size,
                        null,
                        ByteBuffer.allocate(size),
                        new RecordHeaders(),
                        Optional.empty()))
                .toList();
        return new KafkaPartitionRecords(new Partition("t", 0), records, new OffsetAndMetadata(records.size()), false);
    }
}
