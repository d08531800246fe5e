package dev.tally.kafka;

import dev.tally.event.Erasures;
import dev.tally.event.Partition;
import dev.tally.ingest.log.TopicLog;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** The site's topics and the replay topic, as Kafka's admin API and a consumer outside the group see them. */
public final class KafkaLog implements TopicLog, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final KafkaSettings settings;
    private final String replayTopic;
    private final Admin admin;
    private final ErasuresTopic erasures;

    public KafkaLog(KafkaSettings settings) {
        this.settings = settings;
        replayTopic = settings.replayTopic();
        admin = KafkaFailures.construct(settings, () -> Admin.create(settings.admin()));
        erasures = new ErasuresTopic(settings, admin);
    }

    public Admin admin() {
        return admin;
    }

    @Override
    public Bounds bounds() {
        Instant time = Instant.now();
        Map<TopicPartition, String> topicIds = new HashMap<>();
        for (TopicDescription topic : describe()) {
            topic.partitions()
                    .forEach(partition -> topicIds.put(
                            new TopicPartition(topic.name(), partition.partition()),
                            topic.topicId().toString()));
        }
        var starts = offsets(topicIds.keySet().stream().toList(), OffsetSpec.earliest());
        var ends = offsets(topicIds.keySet().stream().toList(), OffsetSpec.latest());
        Map<TopicPartition, ListOffsetsResultInfo> startOf = KafkaFailures.await(settings, starts);
        Map<Partition, OffsetRange> extents = new HashMap<>();
        KafkaFailures.await(settings, ends)
                .forEach((partition, end) -> extents.put(
                        partitionOf(partition),
                        new OffsetRange(
                                Objects.requireNonNull(topicIds.get(partition)),
                                Objects.requireNonNull(startOf.get(partition)).offset(),
                                end.offset(),
                                end.leaderEpoch().orElse(-1))));
        return new Bounds(time, extents);
    }

    private KafkaFuture<Map<TopicPartition, ListOffsetsResultInfo>> offsets(
            List<TopicPartition> partitions, OffsetSpec spec) {
        return admin.listOffsets(partitions.stream().collect(Collectors.toMap(Function.identity(), unused -> spec)))
                .all();
    }

    /** Those of the partitions in which an open transaction keeps a reader from going past the offset. */
    public Set<Partition> heldByTransaction(Map<Partition, Long> offsets) {
        var stableEnds = admin.listOffsets(
                offsets.keySet().stream()
                        .collect(Collectors.toMap(KafkaLog::topicPartitionOf, unused -> OffsetSpec.latest())),
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
        return KafkaFailures.await(settings, stableEnds.all()).entrySet().stream()
                .filter(end -> end.getValue().offset() <= offsets.getOrDefault(partitionOf(end.getKey()), 0L))
                .map(end -> partitionOf(end.getKey()))
                .collect(Collectors.toSet());
    }

    @Override
    public Map<String, String> topicIds() {
        return describe().stream()
                .collect(Collectors.toMap(
                        TopicDescription::name, topic -> topic.topicId().toString()));
    }

    private List<TopicDescription> describe() {
        List<TopicDescription> found = new ArrayList<>();
        admin.describeTopics(settings.consumedTopics()).topicNameValues().forEach((topic, description) -> {
            KafkaFailures.awaitTopic(settings, description, "Read on the topic " + topic)
                    .ifPresentOrElse(found::add, () -> {
                        if (!isReplay(topic)) {
                            throw new MissingTopicException(settings, topic);
                        }
                    });
        });
        return found;
    }

    @Override
    public boolean isReplay(String topic) {
        return replayTopic.equals(topic);
    }

    @Override
    public boolean hasCommits() {
        return !new KafkaGroup(settings, admin).commits().isEmpty();
    }

    @Override
    public Optional<String> storeDescriptor() {
        return new StoreDescriptorTopic(settings, admin).read();
    }

    @Override
    public Erasures erasures() {
        return erasures.read();
    }

    public ErasuresTopic erasuresTopic() {
        return erasures;
    }

    @Override
    public OptionalLong offsetAt(Partition partition, Instant time) {
        OffsetSpec spec = OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()));
        return KafkaFailures.await(settings, offsets(List.of(topicPartitionOf(partition)), spec)).values().stream()
                .mapToLong(ListOffsetsResultInfo::offset)
                .filter(offset -> offset >= 0)
                .findFirst();
    }

    @Override
    public Instant timeAt(Partition partition, long offset) {
        TopicPartition wanted = topicPartitionOf(partition);
        List<Instant> times = new ArrayList<>();
        BoundedConsumer.use(
                settings,
                Map.of(),
                TIMEOUT,
                consumer -> consumer.readWhile(Map.of(wanted, offset), consumer.ends(List.of(wanted)), record -> {
                    if (record.timestamp() >= 0) {
                        times.add(Instant.ofEpochMilli(record.timestamp()));
                    }
                    return times.isEmpty();
                }));
        return times.isEmpty() ? Instant.now() : times.get(0);
    }

    @Override
    public OptionalLong divergence(Partition partition, long offset, int epoch) {
        TopicPartition wanted = topicPartitionOf(partition);
        return BoundedConsumer.use(settings, Map.of(), TIMEOUT, consumer -> {
            try {
                // The leader's epoch must be known before the seek, or the client skips the check.
                consumer.ends(List.of(wanted));
                consumer.client.seek(wanted, new OffsetAndMetadata(offset, Optional.of(epoch), ""));
                consumer.client.position(wanted);
                return OptionalLong.empty();
            } catch (LogTruncationException truncation) {
                OffsetAndMetadata divergent = truncation.divergentOffsets().get(wanted);
                return OptionalLong.of(divergent == null ? 0 : divergent.offset());
            }
        });
    }

    static Partition partitionOf(TopicPartition partition) {
        return new Partition(partition.topic(), partition.partition());
    }

    static TopicPartition topicPartitionOf(Partition partition) {
        return new TopicPartition(partition.topic(), partition.number());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
