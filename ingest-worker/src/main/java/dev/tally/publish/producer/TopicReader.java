package dev.tally.publish.producer;

import dev.tally.fault.UnavailableException;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic up to its present end, outside any group. */
public final class TopicReader {
    private static final Duration POLL = Duration.ofMillis(100);
    /** Longer than a dead producer's transaction stays open by default. */
    private static final Duration STALL = Duration.ofSeconds(90);

    private final KafkaSettings settings;
    private final Admin admin;

    TopicReader(KafkaSettings settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    /**
     * Hands over every committed record that the topic holds now. It waits for open transactions, as one of them would
     * otherwise hide the committed records behind it.
     */
    public void scan(TopicDescription topic, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        scanFrom(topic, 0, IsolationLevel.READ_COMMITTED, visitor);
    }

    /** As {@link #scan}, leaving out what lies below the offset in each partition. */
    void scanFrom(
            TopicDescription topic,
            long offset,
            IsolationLevel isolation,
            Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(topic, isolation)) {
            Map<TopicPartition, Long> ends = ends(consumer);
            consumer.beginningOffsets(ends.keySet())
                    .forEach((partition, first) -> consumer.seek(partition, Math.max(first, offset)));
            readUpTo(ends, consumer, visitor);
        }
    }

    /**
     * By partition, whether a committed record lies at the offset given for it. Leaves out those that cannot be read:
     * after retention has removed the offset, or without the right.
     */
    Map<Integer, Boolean> areCommitted(TopicDescription topic, Map<Integer, Long> offsets) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(topic, IsolationLevel.READ_COMMITTED)) {
            Map<TopicPartition, Long> ends = ends(consumer);
            Map<TopicPartition, Long> wanted = new HashMap<>();
            Map<Integer, Boolean> committed = new HashMap<>();
            consumer.beginningOffsets(ends.keySet()).forEach((partition, first) -> {
                long offset = offsets.getOrDefault(partition.partition(), -1L);
                if (offset >= first) {
                    committed.put(partition.partition(), false);
                    if (offset < ends.getOrDefault(partition, 0L)) {
                        wanted.put(partition, offset + 1);
                    }
                }
            });
            consumer.assign(wanted.keySet());
            wanted.forEach((partition, end) -> consumer.seek(partition, end - 1));
            readUpTo(wanted, consumer, record -> committed.put(record.partition(), true));
            return committed;
        } catch (TopicAuthorizationException mayNotRead) {
            return Map.of();
        }
    }

    /** The high watermarks, which a consumer of committed records does not give. */
    private Map<TopicPartition, Long> ends(KafkaConsumer<byte[], byte[]> consumer) {
        Map<TopicPartition, OffsetSpec> latest =
                consumer.assignment().stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        KafkaFailures.await(settings, admin.listOffsets(latest).all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** Hands over about the last {@code records} committed records of each partition. */
    public void scanLatest(TopicDescription topic, int records, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        try (KafkaConsumer<byte[], byte[]> consumer = open(topic, IsolationLevel.READ_COMMITTED)) {
            Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(consumer.assignment()));
            // A transaction's marker takes an offset too.
            consumer.beginningOffsets(ends.keySet())
                    .forEach((partition, first) ->
                            consumer.seek(partition, Math.max(first, ends.getOrDefault(partition, 0L) - 2L * records)));
            readUpTo(ends, consumer, visitor);
        }
    }

    private KafkaConsumer<byte[], byte[]> open(TopicDescription topic, IsolationLevel isolation) {
        Map<String, Object> config = settings.sideReader();
        config.put("isolation.level", isolation.toString());
        var consumer = KafkaFailures.construct(
                settings, () -> new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        consumer.assign(topic.partitions().stream()
                .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                .toList());
        return consumer;
    }

    private static void readUpTo(
            Map<TopicPartition, Long> ends,
            KafkaConsumer<byte[], byte[]> consumer,
            Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        long lastProgress = System.nanoTime();
        while (true) {
            List<TopicPartition> done = ends.keySet().stream()
                    .filter(partition -> consumer.position(partition) >= ends.getOrDefault(partition, 0L))
                    .toList();
            consumer.pause(done);
            done.forEach(ends::remove);
            if (ends.isEmpty()) {
                return;
            }
            if (System.nanoTime() - lastProgress > STALL.toNanos()) {
                throw new UnavailableException("Kafka does not deliver the end of " + ends.keySet());
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                    visitor.accept(record);
                    lastProgress = System.nanoTime();
                }
            }
        }
    }
}
