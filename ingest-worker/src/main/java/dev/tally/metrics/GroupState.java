package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.fault.TallyException;
import dev.tally.ingest.resume.StopReason;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.TopicRetention;
import dev.tally.kafka.rejects.RecentRejects;
import dev.tally.store.generation.RecountProgress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka and Redis say about a store and its group.
 *
 * @param kafkaFailure why Kafka could not be asked
 * @param redisFailure why Redis, or the store in it, could not be read
 * @param members null if unknown
 * @param blockedByTransaction partitions that cannot be read on until a producer commits or aborts
 * @param contradicted partitions of which Redis holds less than their last commit says
 * @param pendingRetention what to do about a shorter retention that a worker was given, if there is one
 * @param lastBackup when the newest backup began, if the store was read and has one
 * @param recount one that is under way, or was cut
 * @param rejects null if they cannot be read
 * @param rejectsFailure why they cannot
 */
record GroupState(
        String store,
        Instant time,
        @Nullable String kafkaFailure,
        @Nullable String redisFailure,
        KafkaGroup.@Nullable Members members,
        List<Lag> lags,
        Set<Partition> blockedByTransaction,
        Map<Partition, StopReason> stops,
        Set<Partition> contradicted,
        List<WorkerMismatch> mismatches,
        long parked,
        @Nullable String pendingRetention,
        @Nullable Instant lastBackup,
        List<RedisHealth> servers,
        List<String> topics,
        Map<String, TopicRetention> retention,
        @Nullable RecountProgress recount,
        @Nullable RecentRejects rejects,
        @Nullable TallyException rejectsFailure) {}
