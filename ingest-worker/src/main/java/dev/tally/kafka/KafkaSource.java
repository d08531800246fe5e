package dev.tally.kafka;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.log.PartitionRecords;
import dev.tally.ingest.log.RecordSource;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker's consumer. Kafka decides which partitions it has, and the store where it reads them. */
public final class KafkaSource implements RecordSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaSource.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final KafkaSettings settings;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    // The client's own assignment can change on another thread between two calls.
    private final Set<TopicPartition> owned = new HashSet<>();
    private final Set<Partition> resumed = new HashSet<>();

    private Function<Partition, String> metadata = partition -> "";

    public KafkaSource(KafkaSettings settings) {
        this(settings, settings.groupMember());
    }

    private KafkaSource(KafkaSettings settings, Map<String, Object> config) {
        this.settings = settings;
        // Buffers are views of the fetched bytes, where arrays would be copies.
        consumer = KafkaFailures.construct(
                settings,
                () -> new KafkaConsumer<>(config, new ByteBufferDeserializer(), new ByteBufferDeserializer()));
    }

    /** Call it before the first commit. */
    public KafkaSource committingWith(Function<Partition, CommitMetadata> ofPartition) {
        metadata = ofPartition.andThen(CommitMetadata::text);
        return this;
    }

    /** A member of another group than the workers'. */
    public static KafkaSource inGroup(KafkaSettings settings, String group) {
        Map<String, Object> config = settings.groupMember();
        config.put("group.id", group);
        return new KafkaSource(settings, config);
    }

    /** It has these partitions from the start, and neither subscribes nor commits. */
    public static KafkaSource outsideGroups(KafkaSettings settings, Collection<Partition> partitions) {
        KafkaSource source = new KafkaSource(settings, settings.reader());
        partitions.forEach(partition -> source.owned.add(KafkaLog.topicPartitionOf(partition)));
        source.consumer.assign(source.owned);
        source.pauseAndReset(source.owned);
        return source;
    }

    @Override
    public void subscribe(Listener listener) {
        consumer.subscribe(settings.consumedTopics(), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                owned.addAll(partitions);
                pauseAndReset(partitions);
                listener.assigned(toPartitions(partitions));
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                leave(partitions, true);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                leave(partitions, false);
            }

            private void leave(Collection<TopicPartition> partitions, boolean orderly) {
                partitions.forEach(owned::remove);
                toPartitions(partitions).forEach(resumed::remove);
                listener.revoked(toPartitions(partitions), orderly);
            }
        });
    }

    // Even a paused partition needs a position, and one without an epoch is never checked against the log.
    private void pauseAndReset(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
        partitions.forEach(partition -> consumer.seek(partition, 0));
        toPartitions(partitions).forEach(resumed::remove);
    }

    @Override
    public List<PartitionRecords> poll(Set<Partition> wanted, Duration timeout) {
        return List.copyOf(fetch(wanted, timeout));
    }

    /** As {@link #poll}. */
    public List<KafkaPartitionRecords> fetch(Set<Partition> wanted, Duration timeout) {
        try {
            if (!resumed.equals(wanted)) {
                consumer.pause(owned);
                consumer.resume(wanted.stream().map(KafkaLog::topicPartitionOf).toList());
                resumed.clear();
                resumed.addAll(wanted);
            }
            ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(timeout);
            List<KafkaPartitionRecords> batches = new ArrayList<>();
            records.nextOffsets()
                    .forEach((partition, next) -> batches.add(new KafkaPartitionRecords(
                            KafkaLog.partitionOf(partition),
                            records.records(partition),
                            next,
                            partition.topic().equals(settings.replayTopic()))));
            return batches;
        } catch (KafkaException e) {
            if (e.getCause() instanceof TallyException fromListener) {
                throw fromListener;
            }
            pauseAndReset(owned);
            throw KafkaFailures.explain(settings, e);
        }
    }

    @Override
    public void seek(Partition partition, long offset, int epoch) {
        consumer.seek(
                KafkaLog.topicPartitionOf(partition),
                new OffsetAndMetadata(offset, epoch < 0 ? Optional.empty() : Optional.of(epoch), ""));
    }

    @Override
    public void commit(Map<Partition, Long> offsets, boolean wait) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        offsets.forEach((partition, offset) -> commits.put(
                KafkaLog.topicPartitionOf(partition), new OffsetAndMetadata(offset, metadata.apply(partition))));
        try {
            if (wait) {
                consumer.commitSync(commits, TIMEOUT);
            } else {
                consumer.commitAsync(commits, (committed, failure) -> {
                    if (failure != null) {
                        LOG.debug("A commit failed; the next flush commits again", failure);
                    }
                });
            }
        } catch (KafkaException e) {
            LOG.debug("A commit failed; the next flush commits again", e);
        }
    }

    /** Throws unless the group still counts this consumer as a member. */
    public void commitAsOwner(Partition partition, OffsetAndMetadata commit) {
        try {
            consumer.commitSync(Map.of(KafkaLog.topicPartitionOf(partition), commit));
        } catch (KafkaException e) {
            throw KafkaFailures.explain(settings, e);
        }
    }

    /** The group's last commits, where it has any. */
    public Map<Partition, OffsetAndMetadata> committed(Collection<Partition> partitions) {
        Map<Partition, OffsetAndMetadata> commits = new HashMap<>();
        try {
            consumer.committed(
                            partitions.stream().map(KafkaLog::topicPartitionOf).collect(Collectors.toSet()))
                    .forEach((partition, commit) ->
                            commits.computeIfAbsent(KafkaLog.partitionOf(partition), unused -> commit));
        } catch (KafkaException e) {
            throw KafkaFailures.explain(settings, e);
        }
        return commits;
    }

    private static List<Partition> toPartitions(Collection<TopicPartition> partitions) {
        return partitions.stream().map(KafkaLog::partitionOf).toList();
    }

    /** Leaves the group. */
    @Override
    public void close() {
        try {
            consumer.close(CloseOptions.timeout(TIMEOUT));
        } catch (KafkaException e) {
            LOG.debug("The consumer did not close cleanly", e);
        }
    }
}
