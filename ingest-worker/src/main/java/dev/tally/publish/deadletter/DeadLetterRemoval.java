package dev.tally.publish.deadletter;

import dev.tally.kafka.DeadLetterHeaders;
import dev.tally.kafka.KafkaFailures;
import dev.tally.kafka.KafkaSettings;
import dev.tally.publish.producer.KafkaAdminCalls;
import dev.tally.publish.producer.TransactionalSender;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Removes dead letters. The copies in the replay topic always stay, so none can be replayed, or counted, a second time.
 * Kafka deletes only from a partition's start, so a letter behind one that is kept is marked as discarded instead.
 */
public final class DeadLetterRemoval {
    /** Kafka expires whole segments, and by default closes one only after a week. */
    private static final Duration SEGMENT_AGE = Duration.ofDays(1);

    private final KafkaSettings kafka;
    private final Predicate<DeadLetterInfo> chosen;
    private final DeadLetterQueue all;
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private final Map<TopicPartition, Long> firstKept = new HashMap<>();
    private long waiting;

    /** Finds the waiting letters that are chosen. Those that arrive later are left alone. */
    public DeadLetterRemoval(KafkaSettings kafka, Predicate<DeadLetterInfo> chosen) {
        this.kafka = kafka;
        this.chosen = chosen;
        all = new DeadLetterQueue(kafka, letter -> true);
        KafkaAdminCalls.use(kafka, admin -> {
            ends.putAll(admin.reader().highWatermarks(all.describeOrThrow(admin, kafka.deadTopic())));
            forEachWaiting(admin, (letter, record) -> {
                if (chosen.test(letter)) {
                    waiting++;
                } else {
                    firstKept.putIfAbsent(partitionOf(record), record.offset());
                }
            });
            return true;
        });
    }

    public long waiting() {
        return waiting;
    }

    /** Also deletes the letters that have been replayed. Returns how many of the chosen could only be marked. */
    public long discard() {
        return KafkaAdminCalls.use(kafka, admin -> {
            Map<TopicPartition, RecordsToDelete> starts = new HashMap<>();
            ends.forEach((partition, end) ->
                    starts.put(partition, RecordsToDelete.beforeOffset(firstKept.getOrDefault(partition, end))));
            KafkaFailures.await(
                    kafka, admin.client().deleteRecords(starts).all(), "Delete on the topic " + kafka.deadTopic());
            return firstKept.isEmpty() ? 0 : markDiscarded(admin);
        });
    }

    /** A mark is a copy without a value, which workers pass over as they do any tombstone. */
    private long markDiscarded(KafkaAdminCalls admin) {
        AtomicLong marked = new AtomicLong();
        try (TransactionalSender sender = all.openReplayTopic(admin)) {
            forEachWaiting(admin, (letter, record) -> {
                if (chosen.test(letter)) {
                    ProducerRecord<byte[], byte[]> mark = new ProducerRecord<>(kafka.replayTopic(), new byte[0], null);
                    record.headers().headers(DeadLetterHeaders.ORIGIN).forEach(mark.headers()::add);
                    sender.send(mark);
                    marked.incrementAndGet();
                }
                if (sender.isCommitDue()) {
                    sender.commit();
                }
            });
            sender.commit();
        }
        return marked.get();
    }

    private void forEachWaiting(
            KafkaAdminCalls admin, BiConsumer<DeadLetterInfo, ConsumerRecord<byte[], byte[]>> visitor) {
        all.forEachWaiting(admin, (letter, record) -> {
            if (record.offset() < ends.getOrDefault(partitionOf(record), 0L)) {
                visitor.accept(letter, record);
            }
        });
    }

    private static TopicPartition partitionOf(ConsumerRecord<byte[], byte[]> record) {
        return new TopicPartition(record.topic(), record.partition());
    }

    /** Has Kafka delete letters of this age, or with no age keep them for ever. */
    public static void setRetention(KafkaSettings kafka, Optional<Duration> age) {
        KafkaAdminCalls.use(kafka, admin -> {
            new DeadLetterQueue(kafka, letter -> true).describeOrThrow(admin, kafka.deadTopic());
            List<AlterConfigOp> changes = List.of(
                    set(
                            TopicConfig.RETENTION_MS_CONFIG,
                            age.map(Duration::toMillis).orElse(-1L)),
                    set(TopicConfig.SEGMENT_MS_CONFIG, SEGMENT_AGE.toMillis()));
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, kafka.deadTopic());
            KafkaFailures.await(
                    kafka,
                    admin.client()
                            .incrementalAlterConfigs(Map.of(topic, changes))
                            .all(),
                    "AlterConfigs on the topic " + kafka.deadTopic());
            return true;
        });
    }

    private static AlterConfigOp set(String name, long value) {
        return new AlterConfigOp(new ConfigEntry(name, String.valueOf(value)), AlterConfigOp.OpType.SET);
    }
}
