package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.ingest.log.RejectedAt;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads a few records for an operator's eyes, and gives what it has found when its time is up. */
public final class RecordSampler {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(50);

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
        read(reader -> from, record -> {
            if (record.timestamp() >= 0) {
                times.putIfAbsent(
                        new Partition(record.topic(), record.partition()), Instant.ofEpochMilli(record.timestamp()));
            }
            return false;
        });
        return times;
    }

    /** The latest dead letters, newest first. */
    public List<Reject> latestRejects(int limit) {
        List<Reject> rejects = new ArrayList<>();
        read(reader -> tail(reader, limit), letter -> {
            List<RejectedAt> places = DeadLetterHeaders.places(letter.headers());
            if (!places.isEmpty()) {
                RejectedAt last = places.get(places.size() - 1);
                rejects.add(
                        0,
                        new Reject(
                                Instant.ofEpochMilli(letter.timestamp()),
                                last.partition(),
                                last.offset(),
                                DeadLetterHeaders.text(letter.headers(), DeadLetterHeaders.REASON),
                                DeadLetterHeaders.text(letter.headers(), DeadLetterHeaders.DETAIL)));
            }
            return true;
        });
        return rejects.stream()
                .sorted(Comparator.comparing(Reject::time).reversed())
                .limit(limit)
                .toList();
    }

    private Map<TopicPartition, Long> tail(Consumer<ByteBuffer, ByteBuffer> reader, int records) {
        List<TopicPartition> partitions = reader.partitionsFor(settings.deadTopic(), PATIENCE).stream()
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
        Map<TopicPartition, Long> from = new HashMap<>(reader.beginningOffsets(partitions, PATIENCE));
        reader.endOffsets(partitions, PATIENCE)
                .forEach((partition, end) -> from.merge(partition, end - records, Math::max));
        return from;
    }

    private interface Visitor {
        /** Returns whether it wants the partition's next record too. */
        boolean take(ConsumerRecord<ByteBuffer, ByteBuffer> record);
    }

    private void read(Function<Consumer<ByteBuffer, ByteBuffer>, Map<TopicPartition, Long>> starts, Visitor visitor) {
        Map<String, Object> config = settings.sideReader();
        config.put("max.partition.fetch.bytes", 64 * 1024);
        // Nothing here is counted, and a record in an open transaction has an age too.
        config.put("isolation.level", "read_uncommitted");
        Consumer<ByteBuffer, ByteBuffer> reader = KafkaFailures.construct(
                settings,
                () -> new KafkaConsumer<>(config, new ByteBufferDeserializer(), new ByteBufferDeserializer()));
        try {
            Map<TopicPartition, Long> from = starts.apply(reader);
            reader.assign(from.keySet());
            from.forEach(reader::seek);
            Map<TopicPartition, Long> open = new HashMap<>(reader.endOffsets(from.keySet(), PATIENCE));
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (System.nanoTime() - deadline < 0) {
                open.entrySet().removeIf(end -> reader.position(end.getKey(), PATIENCE) >= end.getValue());
                if (open.isEmpty()) {
                    return;
                }
                reader.pause(from.keySet().stream()
                        .filter(each -> !open.containsKey(each))
                        .toList());
                for (ConsumerRecord<ByteBuffer, ByteBuffer> record : reader.poll(POLL)) {
                    if (!visitor.take(record)) {
                        open.remove(new TopicPartition(record.topic(), record.partition()));
                    }
                }
            }
        } catch (KafkaException e) {
            throw KafkaFailures.explain(settings, e);
        } finally {
            reader.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
