package dev.tally.publish.producer;

import dev.tally.kafka.BoundedConsumer;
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
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** Reads a topic up to its present end, outside any group. */
public final class TopicReader {

    /** Longer than a dead producer's transaction stays open by default. */
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(90);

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
        try (BoundedConsumer consumer = open(isolation)) {
            Map<TopicPartition, Long> ends = highWatermarks(topic);
            consumer.readAll(consumer.starts(ends, end -> offset), ends, visitor);
        }
    }

    /**
     * By partition, whether a committed record lies at the offset given for it. Leaves out those that cannot be read:
     * after retention has removed the offset, or without the right.
     */
    Map<Integer, Boolean> areCommitted(TopicDescription topic, Map<Integer, Long> offsets) {
        try (BoundedConsumer consumer = open(IsolationLevel.READ_COMMITTED)) {
            Map<TopicPartition, Long> ends = highWatermarks(topic);
            Map<TopicPartition, Long> wanted = new HashMap<>();
            Map<Integer, Boolean> committed = new HashMap<>();
            consumer.starts(ends, end -> 0).forEach((partition, first) -> {
                long offset = offsets.getOrDefault(partition.partition(), -1L);
                if (offset >= first) {
                    committed.put(partition.partition(), false);
                    if (offset < ends.getOrDefault(partition, 0L)) {
                        wanted.put(partition, offset + 1);
                    }
                }
            });
            consumer.readAll(
                    consumer.starts(wanted, end -> end - 1), wanted, record -> committed.put(record.partition(), true));
            return committed;
        } catch (TopicAuthorizationException mayNotRead) {
            return Map.of();
        }
    }

    /** A consumer of committed records does not give these. */
    public Map<TopicPartition, Long> highWatermarks(TopicDescription topic) {
        Map<TopicPartition, OffsetSpec> latest =
                partitions(topic).stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        KafkaFailures.await(settings, admin.listOffsets(latest).all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** Hands over about the last {@code records} committed records of each partition. */
    public void scanLatest(TopicDescription topic, int records, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        try (BoundedConsumer consumer = open(IsolationLevel.READ_COMMITTED)) {
            Map<TopicPartition, Long> ends = consumer.ends(partitions(topic));
            // A transaction's marker takes an offset too.
            consumer.readAll(consumer.starts(ends, end -> end - 2L * records), ends, visitor);
        }
    }

    private BoundedConsumer open(IsolationLevel isolation) {
        return new BoundedConsumer(settings, Map.of("isolation.level", isolation.toString()), STALL_TIMEOUT);
    }

    private static List<TopicPartition> partitions(TopicDescription topic) {
        return topic.partitions().stream()
                .map(partition -> new TopicPartition(topic.name(), partition.partition()))
                .toList();
    }
}
