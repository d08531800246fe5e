package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.ingest.log.RejectedAt;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads a few records for an operator's eyes, and gives what it has found when its time is up. */
public final class RecordSampler {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** Nothing here is counted, and a record in an open transaction has an age too. */
    private static final Map<String, Object> CONFIG =
            Map.of("max.partition.fetch.bytes", 64 * 1024, "isolation.level", "read_uncommitted");

    /** A dead letter without its record. */
    public record Reject(Instant time, Partition partition, long offset, String reason, String detail) {}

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

    /** The latest dead letters, newest first. */
    public List<Reject> latestRejects(int limit) {
        List<Reject> rejects = new ArrayList<>();
        readLastDeadLetters(limit, deadLetter -> {
            List<RejectedAt> origins = DeadLetterHeaders.places(deadLetter.headers());
            if (!origins.isEmpty()) {
                RejectedAt last = origins.get(origins.size() - 1);
                rejects.add(
                        0,
                        new Reject(
                                Instant.ofEpochMilli(deadLetter.timestamp()),
                                last.partition(),
                                last.offset(),
                                DeadLetterHeaders.text(deadLetter.headers(), DeadLetterHeaders.REASON),
                                DeadLetterHeaders.text(deadLetter.headers(), DeadLetterHeaders.DETAIL)));
            }
            return true;
        });
        return rejects.stream()
                .sorted(Comparator.comparing(Reject::time).reversed())
                .limit(limit)
                .toList();
    }

    private void readLastDeadLetters(int records, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        BoundedConsumer.use(settings, CONFIG, TIMEOUT, consumer -> {
            Map<TopicPartition, Long> ends = consumer.ends(consumer.client.partitionsFor(settings.deadTopic()).stream()
                    .map(info -> new TopicPartition(info.topic(), info.partition()))
                    .toList());
            return consumer.readWhile(consumer.starts(ends, end -> end - records), ends, visitor);
        });
    }
}
