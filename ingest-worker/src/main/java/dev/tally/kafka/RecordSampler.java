package dev.tally.kafka;

import dev.tally.event.Partition;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Reads a few records for an operator's eyes, and gives what it has found when its time is up. */
public final class RecordSampler {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** Nothing here is counted, and a record in an open transaction has an age too. */
    private static final Map<String, Object> CONFIG =
            Map.of("max.partition.fetch.bytes", 64 * 1024, "isolation.level", "read_uncommitted");

    private final KafkaSettings settings;

    public RecordSampler(KafkaSettings settings) {
        this.settings = settings;
    }

    /** For each partition, the timestamp of the first record from its offset on, if there is one. */
    public Map<Partition, Instant> timestamps(Map<Partition, Long> offsets) {
        Map<TopicPartition, Long> from = new HashMap<>();
        offsets.forEach((partition, offset) -> from.put(KafkaLog.topicPartitionOf(partition), offset));
        Map<Partition, Instant> times = new HashMap<>();
        BoundedConsumer.use(
                settings,
                CONFIG,
                TIMEOUT,
                consumer -> consumer.readWhile(from, consumer.ends(from.keySet()), record -> {
                    if (record.timestamp() >= 0) {
                        times.putIfAbsent(
                                new Partition(record.topic(), record.partition()),
                                Instant.ofEpochMilli(record.timestamp()));
                    }
                    return false;
                }));
        return times;
    }
}
