package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.RecordSampler;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.maintenance.RecordedRetention;
import dev.tally.store.shard.LastBackup;
import dev.tally.store.shard.ShardState;
import dev.tally.store.shard.Shards;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Gathers the facts about a whole group from Kafka and Redis, on demand. It needs no worker. */
public final class GroupInspector {
    private static final Duration FACTS_LIFE = Duration.ofMillis(500);
    /** For what reads every shard, or fetches records. */
    private static final Duration COSTLY_LIFE = Duration.ofSeconds(10);

    private static final Duration DOUBTFUL_LIFE = Duration.ofSeconds(2);
    private static final Duration BATCH_CYCLE = Duration.ofSeconds(5);

    /**
     * What a survey found, or why there was none.
     *
     * @param answered whether Redis told what it holds, if only that it has no store
     * @param verified the partitions whose last commit before the survey it bore out
     * @param contradicted those whose worker had seen every shard further on than the survey did
     */
    private record Stored(
            boolean answered,
            Map<Partition, Long> offsets,
            Set<Partition> verified,
            Set<Partition> contradicted,
            Map<Partition, Instant> freshAsOf,
            Map<Partition, StopReason> stops,
            long parked,
            @Nullable String waitingRetention,
            @Nullable Instant backedUp,
            @Nullable String failure) {
        static Stored empty(boolean answered, @Nullable TallyException why) {
            String failure = why == null ? null : why.getMessage();
            return new Stored(answered, Map.of(), Set.of(), Set.of(), Map.of(), Map.of(), 0, null, null, failure);
        }
    }

    private final KafkaMonitor kafka;
    private final ScriptRunner servers;
    private final StoreSettings store;
    private final RedisMonitor redis;
    private Stored stored = Stored.empty(false, null);
    private @Nullable List<RecordSampler.Reject> rejects;
    private Instant costlyAt = Instant.MIN;
    private Instant surveyedAt = Instant.MIN;
    private @Nullable GroupState last;

    GroupInspector(KafkaMonitor kafka, ScriptRunner servers, StoreSettings store, RedisMonitor redis) {
        this.kafka = kafka;
        this.servers = servers;
        this.store = store;
        this.redis = redis;
    }

    /** For a process that is no worker. Throws only if a setting is wrong. */
    public static Overview inspect(KafkaSettings topics, ScriptRunner servers, StoreSettings store, Duration maxLag) {
        try (KafkaMonitor kafka = new KafkaMonitor(() -> topics)) {
            RedisMonitor redis = new RedisMonitor(servers);
            redis.sample();
            kafka.sample();
            for (TallyException failure : new @Nullable TallyException[] {kafka.failure(), redis.failure()}) {
                if (failure instanceof SettingException wrong) {
                    throw wrong;
                }
            }
            GroupInspector inspector = new GroupInspector(kafka, servers, store, redis);
            GroupState state = inspector.gather();
            // Only then does it matter how busy Redis is, which takes a while to tell.
            if (state.redisFailure() == null
                    && state.members() != null
                    && state.members().count() > 0
                    && state.lags().stream().anyMatch(Lag::isBehind)) {
                LockSupport.parkNanos(BATCH_CYCLE.toNanos());
                redis.sample();
                state = inspector.gather();
            }
            return new HealthChecks(state, maxLag, null).overview();
        }
    }

    /** However many ask, Kafka and Redis are asked rarely. */
    synchronized GroupState recentFacts() {
        if (last == null || last.time().isBefore(Instant.now().minus(FACTS_LIFE))) {
            last = gather();
        }
        return last;
    }

    private GroupState gather() {
        KafkaGroup.Members members = kafka.ask(() -> kafka.group().members());
        // The last worker to leave has moved the offsets on since the last survey.
        refreshCostly(
                last != null && KafkaGroup.Members.NONE.equals(members) && !Objects.equals(members, last.members()));
        Map<Partition, KafkaGroup.Commit> commits =
                kafka.ask(() -> kafka.group().commits());
        // The ends come last, so that no offset lies past them.
        if (kafka.failure() == null) {
            kafka.sample();
        }
        List<Lag> lags = List.of();
        List<WorkerMismatch> disagreements = List.of();
        TallyException down = kafka.failure();
        String kafkaFailure = null;
        if (down != null) {
            kafkaFailure = down.getMessage();
        } else if (members == null || commits == null) {
            kafkaFailure = "Kafka at " + kafka.settings() + " does not describe the group " + store.name();
        } else {
            lags = lags(members, commits);
            disagreements = WorkerMismatch.among(members, commits, Instant.now());
        }
        return new GroupState(
                store.name(),
                Instant.now(),
                kafkaFailure,
                stored.failure(),
                members,
                lags,
                kafka.heldByTransaction(lags),
                stored.stops(),
                stored.contradicted(),
                disagreements,
                stored.parked(),
                stored.waitingRetention(),
                stored.backedUp(),
                redis.servers(),
                kafka.settings().topics(),
                kafka.retention(),
                rejects);
    }

    /**
     * The offsets of quiet shards trail by seconds, so a running worker's commit stands in for them where Redis bears it
     * out. While Redis is down, the commits tell the least that it lacks.
     */
    private List<Lag> lags(KafkaGroup.Members members, Map<Partition, KafkaGroup.Commit> commits) {
        Map<Partition, Long> offsets = new HashMap<>(stored.offsets());
        commits.forEach((partition, commit) -> {
            if (!stored.answered()
                    || (members.owners().containsKey(partition)
                            && stored.verified().contains(partition))) {
                offsets.put(partition, commit.offset());
            }
        });
        Instant now = Instant.now();
        // Whatever their timestamps say, the records that Redis lacks came after it last had them all.
        return kafka.lags(kafka.partitions(), offsets).stream()
                .map(lag -> lag.atMost(Duration.between(
                                        stored.freshAsOf().getOrDefault(lag.partition(), Instant.EPOCH), now)
                                .toMillis()
                        / 1e3))
                .toList();
    }

    private void refreshCostly(boolean outdated) {
        boolean due = outdated || costlyAt.isBefore(Instant.now().minus(COSTLY_LIFE));
        if (redis.failure() != null || kafka.failure() != null) {
            stored = Stored.empty(false, redis.failure());
        } else if (due || stored.offsets().isEmpty() || isInDoubt()) {
            stored = survey();
        }
        if (due) {
            costlyAt = Instant.now();
            rejects = kafka.ask(() -> new RecordSampler(kafka.settings()).latestRejects(GroupState.REJECTS_READ));
        }
    }

    /** Such a survey goes stale, as no commit stands in for it. */
    private boolean isInDoubt() {
        return stored.verified().size() + stored.stops().size()
                        < stored.offsets().size()
                && surveyedAt.isBefore(Instant.now().minus(DOUBTFUL_LIFE));
    }

    private Stored survey() {
        surveyedAt = Instant.now();
        boolean absent = false;
        try {
            absent = Shards.find(servers, store).isEmpty();
            Shards shards = Shards.open(servers, store);
            // The commits come first, so that Redis cannot seem to trail them.
            Map<Partition, KafkaGroup.Commit> commits =
                    Objects.requireNonNullElse(kafka.ask(() -> kafka.group().commits()), Map.of());
            StoreSnapshot snapshot = new StoreSnapshot(shards, kafka.log());
            long parked = snapshot.states().stream()
                    .mapToLong(state -> state.inventory().parked())
                    .sum();
            Stored found = new Stored(
                    true,
                    new HashMap<>(),
                    new HashSet<>(),
                    new HashSet<>(),
                    new HashMap<>(),
                    new HashMap<>(),
                    parked,
                    new RecordedRetention(
                                    shards,
                                    snapshot.states().stream()
                                            .map(ShardState::inventory)
                                            .toList())
                            .advice()
                            .orElse(null),
                    LastBackup.of(shards).orElse(null),
                    null);
            for (Partition partition : snapshot.partitions()) {
                long lowest = snapshot.offsets(partition).lowest();
                found.offsets().put(partition, lowest);
                snapshot.stop(partition).ifPresent(stop -> found.stops().put(partition, stop));
                Optional.ofNullable(commits.get(partition))
                        .flatMap(KafkaGroup.Commit::metadata)
                        .filter(metadata -> !found.stops().containsKey(partition))
                        .map(metadata -> metadata.inEveryShard() <= lowest ? found.verified() : found.contradicted())
                        .ifPresent(kind -> kind.add(partition));
                snapshot.states().stream()
                        .map((ShardState state) ->
                                Objects.requireNonNullElse(state.freshAsOf(partition), Instant.EPOCH))
                        .min(Comparator.naturalOrder())
                        .ifPresent(oldest -> found.freshAsOf().put(partition, oldest));
            }
            return found;
        } catch (TallyException e) {
            return Stored.empty(absent, e);
        }
    }
}
