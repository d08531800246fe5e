package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.fault.UnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A short-lived consumer outside any group, which reads partitions up to given end offsets. */
public final class BoundedConsumer implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    final KafkaConsumer<byte[], byte[]> client;
    private final Duration stallTimeout;

    /** A read gives up once no record has come for {@code stallTimeout}. */
    public BoundedConsumer(KafkaSettings settings, Map<String, Object> overrides, Duration stallTimeout) {
        Map<String, Object> config = settings.sideReader();
        config.putAll(overrides);
        client = KafkaFailures.construct(
                settings, () -> new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        this.stallTimeout = stallTimeout;
    }

    /** Runs the work with one timeout for every call to Kafka, and explains Kafka's failures. */
    public static <T> T use(
            KafkaSettings settings,
            Map<String, Object> overrides,
            Duration timeout,
            Function<BoundedConsumer, T> work) {
        Map<String, Object> config = new HashMap<>(overrides);
        config.put("default.api.timeout.ms", (int) timeout.toMillis());
        try (BoundedConsumer consumer = new BoundedConsumer(settings, config, timeout)) {
            return work.apply(consumer);
        } catch (KafkaException e) {
            throw KafkaFailures.explain(settings, e);
        }
    }

    /** None if the topic does not exist. */
    public List<TopicPartition> partitionsOf(String topic) {
        return client.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
    }

    /** The first offset from this time on, for each of the partitions that has one. */
    public Map<Partition, Long> offsetsAt(Collection<Partition> partitions, Instant time) {
        Map<TopicPartition, Long> times = new HashMap<>();
        partitions.forEach(partition -> times.put(KafkaLog.topicPartitionOf(partition), time.toEpochMilli()));
        Map<Partition, Long> offsets = new HashMap<>();
        client.offsetsForTimes(times).forEach((partition, found) -> {
            if (found != null) {
                offsets.put(KafkaLog.partitionOf(partition), found.offset());
            }
        });
        return offsets;
    }

    /** When reading committed records, each is the last stable offset. */
    public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        client.assign(partitions);
        return client.endOffsets(partitions);
    }

    /** For each partition, the offset that the function gives for its end, or its first offset if that is later. */
    public Map<TopicPartition, Long> starts(Map<TopicPartition, Long> ends, LongUnaryOperator startForEnd) {
        client.assign(ends.keySet());
        Map<TopicPartition, Long> starts = new HashMap<>(client.beginningOffsets(ends.keySet()));
        ends.forEach((partition, end) -> starts.merge(partition, startForEnd.applyAsLong(end), Math::max));
        return starts;
    }

    /** Hands over every record from the starts to just before the ends, or throws. */
    public void readAll(
            Map<TopicPartition, Long> starts,
            Map<TopicPartition, Long> ends,
            Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        Set<TopicPartition> stalled = readWhile(starts, ends, record -> {
            visitor.accept(record);
            return true;
        });
        if (!stalled.isEmpty()) {
            throw new UnavailableException("Kafka does not deliver the end of " + stalled);
        }
    }

    /** Reads each partition while the visitor returns true for its records. Returns the partitions that stalled. */
    public Set<TopicPartition> readWhile(
            Map<TopicPartition, Long> starts,
            Map<TopicPartition, Long> ends,
            Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        client.assign(ends.keySet());
        starts.forEach(client::seek);
        Map<TopicPartition, Long> unread = new HashMap<>(ends);
        long lastProgress = System.nanoTime();
        while (true) {
            List<TopicPartition> done = unread.keySet().stream()
                    .filter(partition -> client.position(partition) >= unread.getOrDefault(partition, 0L))
                    .toList();
            client.pause(done);
            done.forEach(unread::remove);
            if (unread.isEmpty() || System.nanoTime() - lastProgress > stallTimeout.toNanos()) {
                return unread.keySet();
            }
            for (ConsumerRecord<byte[], byte[]> record : client.poll(POLL)) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                if (record.offset() < unread.getOrDefault(partition, 0L)) {
                    if (!visitor.test(record)) {
                        unread.put(partition, record.offset());
                    }
                    lastProgress = System.nanoTime();
                }
            }
        }
    }

    @Override
    public void close() {
        client.close(CloseOptions.timeout(Duration.ZERO));
    }
}
