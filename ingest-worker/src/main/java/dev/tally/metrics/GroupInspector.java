package dev.tally.metrics;

import dev.tally.event.Partition;
import dev.tally.fault.SettingException;
import dev.tally.fault.TallyException;
import dev.tally.ingest.resume.StopReason;
import dev.tally.ingest.resume.StoreSnapshot;
import dev.tally.kafka.KafkaGroup;
import dev.tally.kafka.KafkaSettings;
import dev.tally.kafka.rejects.RecentRejects;
import dev.tally.kafka.rejects.RejectReader;
import dev.tally.redis.ScriptRunner;
import dev.tally.store.format.StoreSettings;
import dev.tally.store.generation.RecountProgress;
import dev.tally.store.generation.RecountRecord;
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

/** Reads the state of a whole consumer group from Kafka and Redis, on demand. It needs no worker. */
public final class GroupInspector {
    private static final Duration STATE_TTL = Duration.ofMillis(500);
    /** A snapshot reads every shard, and the latest rejects take a fetch, so both are kept longer. */
    private static final Duration SNAPSHOT_TTL = Duration.ofSeconds(10);

    private static final Duration UNVERIFIED_SNAPSHOT_TTL = Duration.ofSeconds(2);
    private static final Duration CPU_SAMPLE_WINDOW = Duration.ofSeconds(5);

    /**
     * What a snapshot of the store showed, or why none could be taken.
     *
     * @param redisAnswered true also if Redis answered that it has no store
     * @param verified the partitions whose last commit agrees with the snapshot
     * @param contradicted those whose last commit says that every shard is further on than in the snapshot
     */
    private record StoreSummary(
            boolean redisAnswered,
            Map<Partition, Long> offsets,
            Set<Partition> verified,
            Set<Partition> contradicted,
            Map<Partition, Instant> freshAsOf,
            Map<Partition, StopReason> stops,
            long parked,
            @Nullable String pendingRetention,
            @Nullable Instant lastBackup,
            @Nullable String failure) {
        static StoreSummary empty(boolean redisAnswered, @Nullable TallyException cause) {
            String failure = cause == null ? null : cause.getMessage();
            return new StoreSummary(
                    redisAnswered, Map.of(), Set.of(), Set.of(), Map.of(), Map.of(), 0, null, null, failure);
        }
    }

    private final KafkaMonitor kafka;
    private final ScriptRunner servers;
    private final StoreSettings store;
    private final RedisMonitor redis;
    private final RejectReader rejectReader = new RejectReader();
    private StoreSummary summary = StoreSummary.empty(false, null);
    private @Nullable RecentRejects rejects;
    private @Nullable TallyException rejectsFailure;
    private Instant refreshedAt = Instant.MIN;
    private Instant snapshotAt = Instant.MIN;
    private @Nullable GroupState cachedState;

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
            GroupState state = inspector.readState();
            // Only then does it matter how busy Redis is, which takes a while to tell.
            if (state.redisFailure() == null
                    && state.members() != null
                    && state.members().count() > 0
                    && state.lags().stream().anyMatch(Lag::isBehind)) {
                LockSupport.parkNanos(CPU_SAMPLE_WINDOW.toNanos());
                redis.sample();
                state = inspector.readState();
            }
            return new HealthChecks(state, maxLag, null).overview(null);
        }
    }

    /** Cached, so that the load on Kafka and Redis does not grow with the number of callers. */
    synchronized GroupState cachedState() {
        if (cachedState == null || cachedState.time().isBefore(Instant.now().minus(STATE_TTL))) {
            cachedState = readState();
        }
        return cachedState;
    }

    private GroupState readState() {
        TallyException kafkaFailure = kafka.failure();
        KafkaGroup.Members members = null;
        Map<Partition, KafkaGroup.Commit> commits = Map.of();
        try {
            if (kafkaFailure == null) {
                members = kafka.group().members();
                // The last worker to leave has moved the offsets on since the last snapshot.
                refreshSummaryAndRejects(cachedState != null
                        && KafkaGroup.Members.NONE.equals(members)
                        && !members.equals(cachedState.members()));
                commits = kafka.group().commits();
                // The ends come last, so that no offset lies past them.
                kafka.sample();
                kafkaFailure = kafka.failure();
            }
        } catch (TallyException e) {
            kafkaFailure = e;
        }
        List<Lag> lags = List.of();
        List<WorkerMismatch> mismatches = List.of();
        if (kafkaFailure == null && members != null) {
            lags = lags(members, commits);
            mismatches = WorkerMismatch.among(members, commits, Instant.now());
        } else {
            summary = StoreSummary.empty(false, redis.failure());
            rejects = null;
        }
        return new GroupState(
                store.name(),
                Instant.now(),
                kafkaFailure == null ? null : kafkaFailure.getMessage(),
                summary.failure(),
                members,
                lags,
                kafka.heldByTransaction(lags),
                summary.stops(),
                summary.contradicted(),
                mismatches,
                summary.parked(),
                summary.pendingRetention(),
                summary.lastBackup(),
                redis.servers(),
                kafka.settings().topics(),
                kafka.retention(),
                readRecount(),
                rejects,
                rejectsFailure);
    }

    private @Nullable RecountProgress readRecount() {
        try {
            return summary.offsets().isEmpty()
                    ? null
                    : RecountRecord.of(Shards.open(servers, store)).progress().orElse(null);
        } catch (TallyException e) {
            // The next snapshot names the cause.
            return null;
        }
    }

    /**
     * The offsets of quiet shards trail by seconds, so a running worker's verified commit is used instead.
     * While Redis is down, the commits give a lower bound for the lag.
     */
    private List<Lag> lags(KafkaGroup.Members members, Map<Partition, KafkaGroup.Commit> commits) {
        Map<Partition, Long> offsets = new HashMap<>(summary.offsets());
        commits.forEach((partition, commit) -> {
            if (!summary.redisAnswered()
                    || (members.owners().containsKey(partition)
                            && summary.verified().contains(partition))) {
                offsets.put(partition, commit.offset());
            }
        });
        Instant now = Instant.now();
        // Whatever their timestamps say, the records that Redis lacks came after it last had them all.
        return kafka.lags(kafka.partitions(), offsets).stream()
                .map(lag -> lag.withSecondsAtMost(Duration.between(
                                        summary.freshAsOf().getOrDefault(lag.partition(), Instant.EPOCH), now)
                                .toMillis()
                        / 1e3))
                .toList();
    }

    private void refreshSummaryAndRejects(boolean outdated) {
        boolean due = outdated || refreshedAt.isBefore(Instant.now().minus(SNAPSHOT_TTL));
        if (redis.failure() != null || kafka.failure() != null) {
            summary = StoreSummary.empty(false, redis.failure());
        } else if (due || summary.offsets().isEmpty() || isUnverifiedAndExpired()) {
            summary = summarizeStore();
        }
        refreshedAt = due ? Instant.now() : refreshedAt;
        // Only a refusal is likely to last.
        if (due || (rejects == null && !(rejectsFailure instanceof SettingException))) {
            readRejects();
        }
    }

    private void readRejects() {
        try {
            rejects = rejectReader.read(kafka.settings(), kafka.partitions());
            rejectsFailure = null;
        } catch (TallyException e) {
            rejects = null;
            rejectsFailure = e;
        }
    }

    /** Where no commit can be used instead, the snapshot's offsets are soon out of date. */
    private boolean isUnverifiedAndExpired() {
        return summary.verified().size() + summary.stops().size()
                        < summary.offsets().size()
                && snapshotAt.isBefore(Instant.now().minus(UNVERIFIED_SNAPSHOT_TTL));
    }

    private StoreSummary summarizeStore() {
        snapshotAt = Instant.now();
        boolean absent = false;
        try {
            absent = Shards.find(servers, store).isEmpty();
            Shards shards = Shards.open(servers, store);
            // The commits come first, so that Redis cannot seem to trail them.
            Map<Partition, KafkaGroup.Commit> commits =
                    Objects.requireNonNullElse(kafka.tryCall(() -> kafka.group().commits()), Map.of());
            StoreSnapshot snapshot = new StoreSnapshot(shards, kafka.log());
            long parked = snapshot.states().stream()
                    .mapToLong(state -> state.inventory().parked())
                    .sum();
            StoreSummary found = new StoreSummary(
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
            return StoreSummary.empty(absent, e);
        }
    }
}
