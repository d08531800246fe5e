package dev.tally.worker;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.kafka.CommitMetadata;
import dev.tally.kafka.KafkaGroup;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import dev.tally.support.ThrottledLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;

/** Tells a Redis that has lost data, which the group's workers heal, from one that they do not write to at all. */
final class SecondStoreGuard {
    /** Longer than Kafka keeps a dead member by default, and than a live one takes to notice a loss. */
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);
    /** The first may have been under way as this Redis lost its data. */
    private static final int FLUSHES_AS_PROOF = 2;

    private final ScriptRunner redis;
    private final StoreSettings store;
    /** For each partition, the first of an unbroken run of one worker's commits that this Redis lacked. */
    private final Map<Partition, CommitMetadata> firstMissing = new HashMap<>();

    SecondStoreGuard(ScriptRunner redis, StoreSettings store) {
        this.redis = redis;
        this.store = store;
    }

    /** Returns once Redis holds every shard, or no worker is running that could have them elsewhere. */
    void awaitStoreOrEmptyGroup(KafkaGroup group, BooleanSupplier stopRequested) {
        firstMissing.clear();
        ThrottledLog throttledLog = new ThrottledLog();
        long began = System.nanoTime();
        Map<Partition, KafkaGroup.Commit> commits = Map.of();
        while (!holdsEveryShard() && group.members().count() > 0) {
            if (flushedElsewhere(commits, (partition, offset) -> true).isPresent()
                    || System.nanoTime() - began > TIMEOUT.toNanos()) {
                throw error("lacks");
            }
            throttledLog.warn(redisName() + " lacks the store " + store.name()
                    + ", whose group has workers; waiting for them to make it again, or to leave");
            LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
            if (stopRequested.getAsBoolean()) {
                throw new CancellationException();
            }
            commits = group.commits();
        }
        firstMissing.clear();
    }

    private boolean holdsEveryShard() {
        return Shards.find(redis, store)
                .filter(shards -> ShardState.ofAll(shards).stream().allMatch(ShardState::exists))
                .isPresent();
    }

    /**
     * The commit of a worker that has gone on flushing, over several calls, what this Redis does not get.
     *
     * @param lacks whether Redis, read after the commits, is short of an offset
     */
    Optional<CommitMetadata> flushedElsewhere(
            Map<Partition, KafkaGroup.Commit> commits, BiPredicate<Partition, Long> lacks) {
        Map<Partition, CommitMetadata> missing = new HashMap<>();
        commits.forEach((partition, commit) -> commit.metadata()
                .filter(metadata -> lacks.test(partition, metadata.inEveryShard()))
                .ifPresent(metadata -> missing.put(partition, metadata)));
        firstMissing.keySet().retainAll(missing.keySet());
        for (Map.Entry<Partition, CommitMetadata> entry : missing.entrySet()) {
            CommitMetadata latest = entry.getValue();
            CommitMetadata first = firstMissing.merge(
                    entry.getKey(), latest, (old, now) -> old.workerStarted().equals(now.workerStarted()) ? old : now);
            if (latest.fullFlushes() - first.fullFlushes() >= FLUSHES_AS_PROOF) {
                return Optional.of(latest);
            }
        }
        return Optional.empty();
    }

    SettingException secondStoreError() {
        return error("holds a second copy of");
    }

    String warning() {
        return "Other workers of the store " + store.name() + " do not write to " + redisName()
                + ", so each Redis lacks some counts: give them all the same --redis";
    }

    private SettingException error(String relation) {
        return new SettingException(redisName() + " " + relation + " the store " + store.name()
                + ", whose workers are running on another Redis. Check --redis. To move the store here, stop them"
                + " first; for a store of its own, use another --name");
    }

    private String redisName() {
        return "Redis at " + String.join(", ", redis.deployments());
    }
}
